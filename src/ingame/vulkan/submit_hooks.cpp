// Adds the layer's command buffers to the game's submits, and collects results when the game waits.
#include <array>
#include <atomic>
#include <cstring>
#include <memory_resource>
#include <span>
#include <vector>

#include "ingame/runtime/runtime.h"
#include "ingame/vulkan/collector.h"
#include "ingame/vulkan/device.h"
#include "ingame/vulkan/hooks.h"
#include "ingame/vulkan/queue.h"

namespace framelens::vulkan {
namespace {

// Memory for the edited copies of the game's structures, which lasts for one call.
using Scratch = std::pmr::polymorphic_allocator<>;

// A copy of `items` with `make(commands)` at the place of each insertion.
template <typename Item, typename Make>
const Item* with_insertions(std::span<const Item> items, std::span<const Insertion> insertions,
                            Scratch scratch, const Make& make) {
  Item* const edited = scratch.allocate_object<Item>(items.size() + insertions.size());
  Item* out = edited;
  size_t copied = 0;
  for (const Insertion& insertion : insertions) {
    while (copied < insertion.position) *out++ = items[copied++];
    *out++ = make(insertion.commands);
  }
  while (copied < items.size()) *out++ = items[copied++];
  return edited;
}

const VkDeviceGroupSubmitInfo* group_of(const VkSubmitInfo& batch) {
  return find_in_chain<VkDeviceGroupSubmitInfo>(batch.pNext,
                                                VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
}

// Of a structure that may extend VkSubmitInfo. 0 if it is unknown, and so cannot be copied.
size_t size_of(const VkBaseInStructure& link) {
  switch (link.sType) {
    case VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO:
      return sizeof(VkTimelineSemaphoreSubmitInfo);
    case VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO:
      return sizeof(VkProtectedSubmitInfo);
    case VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR:
      return sizeof(VkPerformanceQuerySubmitInfoKHR);
    default:
      return 0;
  }
}

// The links of the chain that come before its VkDeviceGroupSubmitInfo, if it has one.
template <typename Use>
void for_links_before_group(const VkSubmitInfo& batch, const Use& use) {
  const void* group = group_of(batch);
  if (group == nullptr) return;
  for (auto* link = static_cast<const VkBaseInStructure*>(batch.pNext); link != group;
       link = link->pNext) {
    use(*link);
  }
}

uint32_t buffer_count(const VkSubmitInfo& batch) { return batch.commandBufferCount; }
uint32_t buffer_count(const VkSubmitInfo2& batch) { return batch.commandBufferInfoCount; }

// Null for a buffer whose device mask keeps it from running.
VkCommandBuffer buffer_at(const VkSubmitInfo& batch, uint32_t index) {
  const VkDeviceGroupSubmitInfo* group = group_of(batch);
  const bool masked = group != nullptr && index < group->commandBufferCount &&
                      group->pCommandBufferDeviceMasks[index] == 0;
  return masked ? VK_NULL_HANDLE : batch.pCommandBuffers[index];
}
VkCommandBuffer buffer_at(const VkSubmitInfo2& batch, uint32_t index) {
  return batch.pCommandBufferInfos[index].commandBuffer;
}

std::optional<Note> obstacle_in(const VkSubmitInfo& batch) {
  const auto* protection =
      find_in_chain<VkProtectedSubmitInfo>(batch.pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
  if (protection != nullptr && protection->protectedSubmit != VK_FALSE) return Note::kProtected;
  std::optional<Note> obstacle;
  for_links_before_group(batch, [&](const VkBaseInStructure& link) {
    if (size_of(link) == 0) obstacle = Note::kUnknownSubmitStructure;
  });
  return obstacle;
}
std::optional<Note> obstacle_in(const VkSubmitInfo2& batch) {
  if ((batch.flags & VK_SUBMIT_PROTECTED_BIT) != 0) return Note::kProtected;
  return std::nullopt;
}

void insert_into(VkSubmitInfo& batch, std::span<const Insertion> insertions, Scratch scratch) {
  const VkSubmitInfo games = batch;
  batch.pCommandBuffers =
      with_insertions(std::span(games.pCommandBuffers, games.commandBufferCount), insertions,
                      scratch, [](VkCommandBuffer commands) { return commands; });
  batch.commandBufferCount += static_cast<uint32_t>(insertions.size());

  // The device masks parallel the buffers. The game's chain may be in read-only memory, so it is
  // copied as far as they are.
  const VkDeviceGroupSubmitInfo* games_group = group_of(games);
  if (games_group == nullptr || games_group->commandBufferCount != games.commandBufferCount) return;
  auto* group = scratch.new_object<VkDeviceGroupSubmitInfo>(*games_group);
  group->pCommandBufferDeviceMasks =
      with_insertions(std::span(group->pCommandBufferDeviceMasks, group->commandBufferCount),
                      insertions, scratch, [](VkCommandBuffer /*commands*/) { return 1U; });
  group->commandBufferCount = batch.commandBufferCount;
  batch.pNext = group;
  for_links_before_group(games, [&](const VkBaseInStructure& link) {
    auto* copy = static_cast<VkBaseInStructure*>(scratch.allocate_bytes(size_of(link)));
    std::memcpy(copy, &link, size_of(link));
    copy->pNext = static_cast<const VkBaseInStructure*>(std::exchange(batch.pNext, copy));
  });
}
void insert_into(VkSubmitInfo2& batch, std::span<const Insertion> insertions, Scratch scratch) {
  batch.pCommandBufferInfos = with_insertions(
      std::span(batch.pCommandBufferInfos, batch.commandBufferInfoCount), insertions, scratch,
      [](VkCommandBuffer commands) {
        return VkCommandBufferSubmitInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                         .commandBuffer = commands};
      });
  batch.commandBufferInfoCount += static_cast<uint32_t>(insertions.size());
}

std::shared_ptr<Recording> recording_to_run(Device& device, const Queue& queue,
                                            VkCommandBuffer handle) {
  std::shared_ptr<Recording> recording;
  std::optional<Note> note;
  device.command_buffers.visit(handle, [&](const CommandBuffer& buffer) {
    recording = buffer.recording;
    note = buffer.why_untimed;
  });
  if (recording && recording->moves_to(&queue)) note = Note::kSharedBetweenQueues;
  if (note) say(*note);
  return recording;
}

template <typename Batch>
const Batch* with_timers(Device& device, const Queue& queue, Queue::Submission& submission,
                         std::span<const Batch> batches, Scratch scratch) {
  auto* const edited = scratch.allocate_object<Batch>(batches.size());
  std::ranges::copy(batches, edited);
  std::pmr::vector<std::shared_ptr<Recording>> recordings(scratch);
  for (Batch& batch : std::span(edited, batches.size())) {
    if (buffer_count(batch) == 0) continue;
    recordings.clear();
    for (uint32_t index = 0; index < buffer_count(batch); ++index) {
      recordings.push_back(recording_to_run(device, queue, buffer_at(batch, index)));
    }
    const auto insertions = submission.add_batch(recordings, obstacle_in(batch));
    if (!insertions.empty()) insert_into(batch, insertions, scratch);
  }
  return edited;
}

template <auto kNext, typename Batch>
VkResult queue_submit(VkQueue handle, uint32_t count, const Batch* batches, VkFence fence) {
  Device& device = device_of(handle);
  const auto next = device.next.*kNext;
  Queue* const* queue = runtime::recording() ? device.queues_by_handle.find(handle) : nullptr;
  if (queue == nullptr || count == 0) return next(handle, count, batches, fence);

  std::array<std::byte, 2048> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  Queue::Submission submission(**queue, handle);
  if (!guarded([&] {
        batches = with_timers(device, **queue, submission, std::span(batches, count), &memory);
      })) {
    submission.abandon();
  }
  const VkResult result = next(handle, count, batches, submission.choose_fence(fence));
  submission.finish(result);
  return result;
}

// What the game knows to be finished is reported before it can act on that, such as by crashing.
template <auto kNext, typename Handle, typename... Arguments>
VkResult wait(Handle handle, Arguments... arguments) {
  const Device& device = device_of(handle);
  const VkResult result = (device.next.*kNext)(handle, arguments...);
  if (result == VK_ERROR_DEVICE_LOST) say(Note::kDeviceLost);
  if (result == VK_SUCCESS && runtime::recording()) collect(device);
  return result;
}

}  // namespace

PFN_vkVoidFunction find_submit_hook(std::string_view name) {
  FRAMELENS_HOOK_TEMPLATE(QueueSubmit, queue_submit);
  FRAMELENS_HOOK_TEMPLATE(QueueSubmit2, queue_submit);
  FRAMELENS_HOOK_TEMPLATE(QueueSubmit2KHR, queue_submit);
  FRAMELENS_HOOK_TEMPLATE(DeviceWaitIdle, wait);
  FRAMELENS_HOOK_TEMPLATE(GetFenceStatus, wait);
  FRAMELENS_HOOK_TEMPLATE(QueueWaitIdle, wait);
  FRAMELENS_HOOK_TEMPLATE(WaitForFences, wait);
  FRAMELENS_HOOK_TEMPLATE(WaitSemaphores, wait);
  FRAMELENS_HOOK_TEMPLATE(WaitSemaphoresKHR, wait);
  return nullptr;
}

}  // namespace framelens::vulkan
