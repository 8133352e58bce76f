#include "ingame/vulkan/heap_counters.h"

#include <map>
#include <mutex>
#include <string>

#include "ingame/gpu/text.h"
#include "ingame/runtime/runtime.h"

namespace framelens::vulkan {

struct HeapCounters::Heap {
  void change(int64_t difference) {
    bytes += difference;
    if (runtime::recording()) {
      runtime::emit(wire::Counter{.value = static_cast<double>(bytes)}, name.view());
    }
  }

  gpu::Name name;
  int64_t bytes = 0;
};

namespace {

struct Gpu {
  std::array<HeapCounters::Heap, VK_MAX_MEMORY_HEAPS> heaps;
};

// Held while a value is written too, so that the last in time is the last in fact.
struct Gpus {
  std::mutex mutex;
  std::map<std::string, Gpu> by_name;
};

// Never destroyed, since a game's thread may free memory while the process exits.
Gpus& gpus() {
  static auto* const all = new Gpus();
  return *all;
}

}  // namespace

HeapCounters::HeapCounters(const VkPhysicalDeviceProperties& device,
                           const VkPhysicalDeviceMemoryProperties& memory) {
  const std::lock_guard lock(gpus().mutex);
  const auto [entry, is_new] = gpus().by_name.try_emplace(device.deviceName);
  auto& heaps = entry->second.heaps;
  for (uint32_t index = 0; is_new && index < memory.memoryHeapCount; ++index) {
    const bool local = (memory.memoryHeaps[index].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0;
    heaps[index].name << "GPU memory bytes, heap " << index << (local ? " (device)" : " (host)");
    if (gpus().by_name.size() > 1) heaps[index].name << " of " << entry->first;
  }
  for (uint32_t index = 0; index < memory.memoryHeapCount; ++index) {
    all_heaps_.push_back(&heaps[index]);
  }
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    heaps_[type] = &heaps[memory.memoryTypes[type].heapIndex];
  }
}

HeapCounters::~HeapCounters() {
  while (!allocations_.empty()) remove(allocations_.begin()->first);
}

void HeapCounters::add(VkDeviceMemory memory, const VkMemoryAllocateInfo& info) {
  Heap* heap = info.memoryTypeIndex < heaps_.size() ? heaps_[info.memoryTypeIndex] : nullptr;
  if (heap == nullptr) return;
  const std::lock_guard lock(gpus().mutex);
  allocations_[memory] = {heap, info.allocationSize};
  heap->change(static_cast<int64_t>(info.allocationSize));
}

void HeapCounters::repeat() const {
  const std::lock_guard lock(gpus().mutex);
  for (Heap* heap : all_heaps_) {
    if (heap->bytes != 0) heap->change(0);
  }
}

void HeapCounters::remove(VkDeviceMemory memory) {
  const std::lock_guard lock(gpus().mutex);
  if (const auto node = allocations_.extract(memory)) {
    node.mapped().heap->change(-static_cast<int64_t>(node.mapped().size));
  }
}

}  // namespace framelens::vulkan
