#include "ingame/vulkan/batch_timer.h"

#include <algorithm>

namespace framelens::vulkan {

std::span<const Insertion> BatchTimer::prepare(std::optional<Submit> submit,
                                               std::span<const BatchEntry> entries) {
  clear();
  const bool timed = submit && take_own_blocks();
  if (timed) batch_.submit = std::move(*submit);
  timed_ = timed;
  if (!record_start(entries)) return {};

  Gap gap{};
  bool suspended = false;
  for (size_t position = 0; position < entries.size(); ++position) {
    const BatchEntry& entry = entries[position];
    const Recording* recording = entry.recording.get();
    if (!suspended || (recording != nullptr && recording->starts_outside_pass())) {
      gap = {position, copies_.size()};
    }
    if (recording != nullptr && recording->may_repeat() && !prepare_repeat(*recording, gap)) {
      return {};
    }
    add_run(entry);
    // An untimed buffer may have suspended a pass, for all we know.
    suspended = !entry.timed || entry.recording->ends_in_pass().value_or(suspended);
  }
  if (timed && !record_end(entries.size())) return {};
  return insertions_;
}

void BatchTimer::clear() {
  timed_ = false;
  batch_.submit = {};
  batch_.runs.clear();
  batch_.results.clear();
  recordings_.clear();
  insertions_.clear();
  copies_.clear();
  recorded_copies_ = 0;
  extra_values_.clear();
  used_values_ = Batch::kOwnValues;
}

bool BatchTimer::take_own_blocks() {
  if (!own_queries_) own_queries_ = device_.blocks->take_queries(QueryType::kTimestamp);
  if (!own_values_) own_values_ = device_.blocks->take_values();
  if (!own_queries_ || !own_values_) return false;
  batch_.own_values = own_values_->values;
  batch_.own_values[Batch::kFinishedFlag] = 0;
  return true;
}

bool BatchTimer::record_start(std::span<const BatchEntry> entries) {
  VkCommandBuffer commands = begin_buffer(0);
  if (commands == VK_NULL_HANDLE) return false;
  for (const BatchEntry& entry : entries) {
    if (entry.recording) record_resets(commands, *entry.recording);
  }
  const DeviceFunctions& next = device_.next;
  if (timed_) {
    next.CmdResetQueryPool(commands, own_queries_->pool, own_queries_->first + Batch::kStart, 1);
    next.CmdWriteTimestamp(commands, kTimestampStage, own_queries_->pool,
                           own_queries_->first + Batch::kStart);
    // A software driver runs one batch at a time anyway, and would take the timestamp late.
    if (device_.settings.isolated || device_.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) {
      device_.blocks->record_full_barrier(commands);
    }
    // It comes last, since lavapipe 22.3 skips a barrier that does.
    next.CmdResetQueryPool(commands, own_queries_->pool, own_queries_->first + Batch::kEnd, 1);
  }
  return next.EndCommandBuffer(commands) == VK_SUCCESS;
}

// Copies, at `gap`, the results that `recording` is about to overwrite, and resets its queries.
bool BatchTimer::prepare_repeat(const Recording& recording, const Gap& gap) {
  bool needs_copy = false;
  for (size_t index = recorded_copies_; index < copies_.size(); ++index) {
    if (!recording.writes_to(copies_[index].source)) continue;
    if (index < gap.copies_before) {
      needs_copy = true;
    } else {
      copies_[index] = {};
      batch_.results[index] = nullptr;
      say(Note::kRepeatedWhileSuspended);
    }
  }
  const bool needs_reset =
      recording.needs_reset() &&
      std::ranges::any_of(recordings_, [&](const auto& run) { return run.get() == &recording; });
  if (!needs_copy && !needs_reset) return true;
  VkCommandBuffer commands = begin_buffer(gap.position);
  if (commands == VK_NULL_HANDLE) return false;
  record_copies(commands, gap.copies_before);
  if (needs_reset) record_resets(commands, recording);
  return device_.next.EndCommandBuffer(commands) == VK_SUCCESS;
}

void BatchTimer::add_run(const BatchEntry& entry) {
  if (entry.recording) recordings_.push_back(entry.recording);
  if (!timed_) return;
  batch_.runs.push_back({entry.timed ? entry.recording.get() : nullptr, copies_.size()});
  if (!entry.timed) return;
  for (const Segment& segment : entry.recording->segments()) {
    Copy& copy = copies_.emplace_back();
    const uint64_t*& result = batch_.results.emplace_back();
    if (segment.queries == nullptr && segment.saved == nullptr) continue;
    if (used_values_ + segment.values() > ValueBlock::kSize) {
      ValueLease block = device_.blocks->take_values();
      if (!block) continue;
      extra_values_.push_back(std::move(block));
      used_values_ = 0;
    }
    copy = {segment, (extra_values_.empty() ? own_values_ : extra_values_.back()).get(),
            used_values_};
    result = copy.target->values + copy.first;
    used_values_ += segment.values();
  }
}

bool BatchTimer::record_end(size_t position) {
  VkCommandBuffer commands = begin_buffer(position);
  if (commands == VK_NULL_HANDLE) return false;
  const DeviceFunctions& next = device_.next;
  const BlockPool& blocks = *device_.blocks;
  next.CmdWriteTimestamp(commands, kTimestampStage, own_queries_->pool,
                         own_queries_->first + Batch::kEnd);
  blocks.record_copy(commands, {.queries = own_queries_.get(), .count = 2}, *own_values_, 0);
  record_copies(commands, copies_.size());
  blocks.record_barrier(commands);
  next.CmdFillBuffer(commands, own_values_->buffer, own_values_->offset_of(Batch::kFinishedFlag),
                     sizeof(uint64_t), 1);
  blocks.record_barrier(commands);
  return next.EndCommandBuffer(commands) == VK_SUCCESS;
}

VkCommandBuffer BatchTimer::begin_buffer(size_t position) {
  if (buffers_.size() == insertions_.size()) {
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool_,
                                           .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                           .commandBufferCount = 1};
    VkCommandBuffer made = VK_NULL_HANDLE;
    if (device_.next.AllocateCommandBuffers(device_.handle, &info, &made) != VK_SUCCESS ||
        device_.set_loader_data(device_.handle, made) != VK_SUCCESS) {
      return VK_NULL_HANDLE;
    }
    buffers_.push_back(made);
  }
  VkCommandBuffer commands = buffers_[insertions_.size()];
  insertions_.push_back({position, commands});
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  return device_.next.BeginCommandBuffer(commands, &info) == VK_SUCCESS ? commands : VK_NULL_HANDLE;
}

void BatchTimer::record_resets(VkCommandBuffer commands, const Recording& recording) const {
  if (!recording.needs_reset()) return;
  for (const Segment& segment : recording.segments()) {
    if (segment.needs_reset) device_.blocks->record_reset(commands, segment);
  }
}

void BatchTimer::record_copies(VkCommandBuffer commands, size_t end) {
  for (; recorded_copies_ < end; ++recorded_copies_) {
    const Copy& copy = copies_[recorded_copies_];
    if (copy.target == nullptr) continue;
    device_.blocks->record_copy(commands, copy.source, *copy.target, copy.first);
  }
}

}  // namespace framelens::vulkan
