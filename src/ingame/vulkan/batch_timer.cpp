#include "ingame/vulkan/batch_timer.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "ingame/runtime/clock.h"
#include "ingame/runtime/runtime.h"

namespace framelens::vulkan {
namespace {

// The first queries and values of a timer's own block.
constexpr uint32_t kStart = 0;
constexpr uint32_t kEnd = 1;
constexpr uint32_t kFinishedFlag = 2;
constexpr uint32_t kOwnValues = 3;

constexpr size_t kMostKinds = 8;

}  // namespace

std::span<const Insertion> BatchTimer::prepare(
    const Submit& submit, std::span<const std::shared_ptr<Recording>> recordings) {
  clear();
  submit_ = submit;
  if (!record_start()) return {};

  Gap gap{};
  bool suspended = false;
  for (size_t position = 0; position < recordings.size(); ++position) {
    if (!suspended) gap = {position, copies_.size()};
    const std::shared_ptr<Recording>& recording = recordings[position];
    if (!recording) {
      suspended = true;  // For all we know.
      continue;
    }
    if (recording->may_repeat() && !save_from(*recording, gap)) return {};
    add_run(recording);
    suspended = recording->ends_suspended().value_or(suspended);
  }
  if (!record_end(recordings.size())) return {};
  return insertions_;
}

void BatchTimer::clear() {
  insertions_.clear();
  runs_.clear();
  copies_.clear();
  recorded_copies_ = 0;
  extra_blocks_.clear();
  used_values_ = kOwnValues;
}

bool BatchTimer::record_start() {
  if (!own_block_) own_block_ = device_.blocks->take();
  if (!own_block_) return false;
  own_block_->values[kFinishedFlag] = 0;
  if (start_is_recorded_) {
    insertions_.push_back({0, buffers_.front()});
    return true;
  }
  VkCommandBuffer commands = begin_buffer(0, 0);
  if (commands == VK_NULL_HANDLE) return false;
  const DeviceFunctions& next = device_.next;
  next.CmdResetQueryPool(commands, own_block_->queries, own_block_->first, 2);
  next.CmdWriteTimestamp(commands, kTimestampStage, own_block_->queries,
                         own_block_->first + kStart);
  start_is_recorded_ = next.EndCommandBuffer(commands) == VK_SUCCESS;
  return start_is_recorded_;
}

// Copies, at `gap`, the timestamps that `recording` is about to overwrite.
bool BatchTimer::save_from(const Recording& recording, const Gap& gap) {
  bool needs_copy = false;
  for (size_t index = recorded_copies_; index < copies_.size(); ++index) {
    if (!recording.writes_to(copies_[index].source)) continue;
    if (index < gap.copies_before) {
      needs_copy = true;
    } else {
      copies_[index] = {};
      say(Note::kRepeatedWhileSuspended);
    }
  }
  if (!needs_copy) return true;
  VkCommandBuffer commands =
      begin_buffer(gap.position, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
  if (commands == VK_NULL_HANDLE) return false;
  record_copies(commands, gap.copies_before);
  return device_.next.EndCommandBuffer(commands) == VK_SUCCESS;
}

void BatchTimer::add_run(const std::shared_ptr<Recording>& recording) {
  if (recording->marks().empty()) return;
  runs_.push_back({recording, copies_.size()});
  for (const Segment& segment : recording->segments()) {
    Copy& copy = copies_.emplace_back();
    if (segment.block == nullptr) continue;
    if (used_values_ + segment.count > Block::kSize) {
      BlockLease block = device_.blocks->take();
      if (!block) continue;
      extra_blocks_.push_back(std::move(block));
      used_values_ = 0;
    }
    copy = {segment, (extra_blocks_.empty() ? own_block_ : extra_blocks_.back()).get(),
            used_values_};
    used_values_ += segment.count;
  }
}

bool BatchTimer::record_end(size_t position) {
  VkCommandBuffer commands = begin_buffer(position, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
  if (commands == VK_NULL_HANDLE) return false;
  const DeviceFunctions& next = device_.next;
  const Block& block = *own_block_;
  next.CmdWriteTimestamp(commands, kTimestampStage, block.queries, block.first + kEnd);
  device_.blocks->record_copy(commands, {.block = &block, .first = kStart, .count = 2}, block,
                              kStart);
  record_copies(commands, copies_.size());
  device_.blocks->record_barrier(commands);
  next.CmdFillBuffer(commands, block.buffer, block.offset_of(kFinishedFlag), sizeof(uint64_t), 1);
  device_.blocks->record_barrier(commands);
  return next.EndCommandBuffer(commands) == VK_SUCCESS;
}

VkCommandBuffer BatchTimer::begin_buffer(size_t position, VkCommandBufferUsageFlags usage) {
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
                                      .flags = usage};
  return device_.next.BeginCommandBuffer(commands, &info) == VK_SUCCESS ? commands : VK_NULL_HANDLE;
}

void BatchTimer::record_copies(VkCommandBuffer commands, size_t end) {
  for (; recorded_copies_ < end; ++recorded_copies_) {
    const Copy& copy = copies_[recorded_copies_];
    if (copy.target == nullptr) continue;
    device_.blocks->record_copy(commands, copy.source, *copy.target, copy.first);
  }
}

bool BatchTimer::is_finished() const {
  return std::atomic_ref(own_block_->values[kFinishedFlag]).load(std::memory_order_acquire) != 0;
}

void BatchTimer::report(gpu::GpuClock& clock) const {
  const std::optional<gpu::Placement> placement =
      clock.place({.start_ticks = own_block_->values[kStart],
                   .end_ticks = own_block_->values[kEnd],
                   .submitted_ns = submit_.time_ns,
                   .seen_ns = runtime::monotonic_ns(),
                   .calibration = submit_.calibration});
  if (!placement) {
    say(Note::kImpossibleTimestamps);
    return;
  }

  // Neither passes nor dispatches nest, so each kind has at most one span open.
  struct Start {
    std::optional<int64_t> time_ns;
    std::string_view name;
  };
  std::array<Start, kMostKinds> open{};
  uint64_t missing = 0;
  for (const Run& run : runs_) {
    for (const Mark& mark : run.recording->marks()) {
      const std::optional<int64_t> time_ns = time_of(run, mark, *placement);
      Start& start = open[static_cast<size_t>(mark.kind)];
      if (mark.is_start) {
        start = {time_ns, run.recording->name_of(mark)};
        ++missing;
        continue;
      }
      if (start.time_ns && time_ns && *start.time_ns <= *time_ns) {
        emit(mark.kind, *start.time_ns, *time_ns, start.name);
        --missing;
      }
      start = {};
    }
  }
  if (missing != 0) runtime::count_lost(wire::Source::kGpu, missing);
  emit(wire::GpuKind::kSubmit, placement->start_ns, placement->end_ns, submit_.name);
}

std::optional<int64_t> BatchTimer::time_of(const Run& run, const Mark& mark,
                                           const gpu::Placement& placement) const {
  if (mark.segment == Mark::kNoSegment) return std::nullopt;
  const Copy& copy = copies_[run.first_copy + mark.segment];
  if (copy.target == nullptr) return std::nullopt;
  const auto time_ns = placement.to_ns(copy.target->values[copy.first + mark.index]);
  if (!time_ns) say(Note::kImpossibleTimestamps);
  return time_ns;
}

void BatchTimer::emit(wire::GpuKind kind, int64_t start_ns, int64_t end_ns,
                      std::string_view name) const {
  runtime::emit(wire::GpuSpan{.submit = submit_.id,
                              .start_ns = start_ns,
                              .end_ns = end_ns,
                              .queue = submit_.queue,
                              .kind = kind},
                name);
}

}  // namespace framelens::vulkan
