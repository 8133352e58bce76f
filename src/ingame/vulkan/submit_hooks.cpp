// Adds the layer's command buffers to the game's submits, and follows the labels of its queues.
#include <array>
#include <memory_resource>
#include <span>
#include <vector>

#include "ingame/runtime/runtime.h"
#include "ingame/vulkan/chain_copy.h"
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
  return std::nullopt;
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

  // The device masks parallel the buffers.
  const VkDeviceGroupSubmitInfo* games_group = group_of(games);
  if (games_group == nullptr || games_group->commandBufferCount != games.commandBufferCount) return;
  auto* group = scratch.new_object<VkDeviceGroupSubmitInfo>(*games_group);
  group->pCommandBufferDeviceMasks =
      with_insertions(std::span(group->pCommandBufferDeviceMasks, group->commandBufferCount),
                      insertions, scratch, [](VkCommandBuffer /*commands*/) { return 1U; });
  group->commandBufferCount = batch.commandBufferCount;
  batch.pNext = chain_with(games.pNext, games_group, group, *scratch.resource());
  if (batch.pNext == nullptr) throw std::bad_alloc();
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

BatchEntry entry_for(Device& device, const Queue& queue, VkCommandBuffer handle) {
  BatchEntry entry{};
  std::optional<Note> note;
  device.command_buffers.visit(handle, [&](const CommandBuffer& buffer) {
    entry = {buffer.recording, buffer.probes.has_value()};
    note = buffer.why_untimed;
  });
  if (entry.timed && entry.recording->moves_to(&queue)) note = Note::kSharedBetweenQueues;
  if (note) say(*note);
  return entry;
}

template <typename Info>
const Info* with_timers(Device& device, const Queue& queue, Queue::Submission& submission,
                        std::span<const Info> batches, Scratch scratch) {
  auto* const edited = scratch.allocate_object<Info>(batches.size());
  std::ranges::copy(batches, edited);
  std::pmr::vector<BatchEntry> entries(scratch);
  for (Info& batch : std::span(edited, batches.size())) {
    if (buffer_count(batch) == 0) continue;
    entries.clear();
    for (uint32_t index = 0; index < buffer_count(batch); ++index) {
      entries.push_back(entry_for(device, queue, buffer_at(batch, index)));
    }
    const auto insertions = submission.add_batch(entries, obstacle_in(batch));
    if (!insertions.empty()) insert_into(batch, insertions, scratch);
  }
  return edited;
}

template <auto kNext, typename Info>
VkResult queue_submit(VkQueue handle, uint32_t count, const Info* batches, VkFence fence) {
  Device& device = device_of(handle);
  const auto next = device.next.*kNext;
  const bool involved = runtime::recording() || device.has_queries_to_reset;
  Queue* const* queue = involved ? device.queues_by_handle.find(handle) : nullptr;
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

void begin_label(VkQueue handle, const VkDebugUtilsLabelEXT* label) {
  Device& device = device_of(handle);
  if (Queue* const* queue = device.queues_by_handle.find(handle)) {
    guarded([&] { (*queue)->begin_label(label_text(*label)); });
  }
  if (const auto next = device.next.QueueBeginDebugUtilsLabelEXT) next(handle, label);
}

void end_label(VkQueue handle) {
  Device& device = device_of(handle);
  if (Queue* const* queue = device.queues_by_handle.find(handle)) {
    guarded([&] { (*queue)->end_label(); });
  }
  if (const auto next = device.next.QueueEndDebugUtilsLabelEXT) next(handle);
}

}  // namespace

PFN_vkVoidFunction find_submit_hook(std::string_view name) {
  FRAMELENS_HOOK_TEMPLATE(QueueSubmit, queue_submit);
  FRAMELENS_HOOK_TEMPLATE(QueueSubmit2, queue_submit);
  FRAMELENS_HOOK_TEMPLATE(QueueSubmit2KHR, queue_submit);
  FRAMELENS_HOOK(QueueBeginDebugUtilsLabelEXT, begin_label);
  FRAMELENS_HOOK(QueueEndDebugUtilsLabelEXT, end_label);
  return nullptr;
}

}  // namespace framelens::vulkan
