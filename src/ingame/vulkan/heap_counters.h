// Reports, as a counter for each heap, the bytes of device memory that the game has allocated.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <unordered_map>
#include <vector>

namespace framelens::vulkan {

// Of one device. The devices that a process has on one GPU add up. Any thread may use it.
class HeapCounters {
 public:
  HeapCounters(const VkPhysicalDeviceProperties& device,
               const VkPhysicalDeviceMemoryProperties& memory);
  HeapCounters(const HeapCounters&) = delete;
  HeapCounters& operator=(const HeapCounters&) = delete;
  // The device's memory goes with it.
  ~HeapCounters();

  void add(VkDeviceMemory memory, const VkMemoryAllocateInfo& info);
  void remove(VkDeviceMemory memory);

  // Writes the heaps that are in use once more, so that every frame has their values.
  void repeat() const;

  struct Heap;

 private:
  struct Allocation {
    Heap* heap;
    VkDeviceSize size;
  };

  std::array<Heap*, VK_MAX_MEMORY_TYPES> heaps_{};  // By memory type.
  std::vector<Heap*> all_heaps_;
  std::unordered_map<VkDeviceMemory, Allocation> allocations_;
};

}  // namespace framelens::vulkan
