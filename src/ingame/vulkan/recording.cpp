#include "ingame/vulkan/recording.h"

#include <algorithm>

#include "ingame/vulkan/notes.h"

namespace framelens::vulkan {

void Recording::start_span(wire::GpuKind kind, std::string_view name) {
  const auto offset = static_cast<uint32_t>(names_.size());
  names_ += name;
  write_timestamp({.kind = kind,
                   .is_start = true,
                   .name_offset = offset,
                   .name_size = static_cast<uint32_t>(name.size())});
}

void Recording::end_span(wire::GpuKind kind) { write_timestamp({.kind = kind, .is_start = false}); }

void Recording::write_timestamp(Mark mark) {
  ends_suspended_ = false;
  if (open_block_ == nullptr || used_queries_ == Block::kSize) {
    BlockLease block = pool_.take();
    if (!block) {
      mark.segment = Mark::kNoSegment;
      marks_.push_back(mark);
      return;
    }
    open_block_ = blocks_.emplace_back(std::move(block)).get();
    used_queries_ = 0;
    next_.CmdResetQueryPool(commands_, open_block_->queries, open_block_->first, Block::kSize);
  }
  if (segments_.empty() || segments_.back().block != open_block_) {
    segments_.push_back({.block = open_block_, .first = used_queries_});
  }
  next_.CmdWriteTimestamp(commands_, kTimestampStage, open_block_->queries,
                          open_block_->first + used_queries_++);
  mark.segment = static_cast<uint32_t>(segments_.size() - 1);
  mark.index = segments_.back().count++;
  marks_.push_back(mark);
}

bool Recording::writes_to(const Segment& segment) const {
  return segment.block != nullptr && std::ranges::any_of(segments_, [&](const Segment& own) {
           return own.block == segment.block;
         });
}

bool Recording::is_overwritten_by(const Recording& secondary) const {
  return secondary.may_repeat_ && std::ranges::any_of(segments_, [&](const Segment& segment) {
           return secondary.writes_to(segment);
         });
}

bool Recording::moves_to(const void* queue) const {
  if (!may_repeat_ || marks_.empty()) return false;
  const void* last = last_queue_.exchange(queue);
  bool moves = last != nullptr && last != queue;
  for (const auto& secondary : secondaries_) moves |= secondary->moves_to(queue);
  return moves;
}

void Recording::save_from(const Recording& secondary) {
  const bool suspended = ends_suspended_.value_or(true);
  if (suspended) say(Note::kRepeatedWhileSuspended);
  for (Segment& segment : segments_) {
    if (!secondary.writes_to(segment)) continue;
    BlockLease lease = suspended ? nullptr : pool_.take();
    if (!lease) {
      segment.block = nullptr;
      continue;
    }
    const Block& block = *blocks_.emplace_back(std::move(lease));
    // An earlier run of this command buffer wrote the same memory.
    pool_.record_barrier(commands_);
    pool_.record_copy(commands_, segment, block, 0);
    segment = {.block = &block, .first = 0, .count = segment.count, .in_memory = true};
  }
}

void Recording::append(std::shared_ptr<const Recording> secondary) {
  const Recording& other = *secondaries_.emplace_back(std::move(secondary));
  for (Mark mark : other.marks_) {
    if (mark.segment != Mark::kNoSegment) mark.segment += static_cast<uint32_t>(segments_.size());
    mark.name_offset += static_cast<uint32_t>(names_.size());
    marks_.push_back(mark);
  }
  segments_.insert(segments_.end(), other.segments_.begin(), other.segments_.end());
  names_ += other.names_;
  may_repeat_ |= other.may_repeat_;
  if (other.ends_suspended_) ends_suspended_ = other.ends_suspended_;
}

}  // namespace framelens::vulkan
