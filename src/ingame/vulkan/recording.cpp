#include "ingame/vulkan/recording.h"

#include <algorithm>

#include "ingame/vulkan/notes.h"

namespace framelens::vulkan {

void Recording::begin(VkCommandBuffer commands, bool simultaneous) {
  commands_ = commands;
  simultaneous_ = may_repeat_ = simultaneous;
}

void Recording::clear() {
  needs_reset_ = false;
  starts_in_pass_ = ends_in_pass_ = std::nullopt;
  last_queue_ = nullptr;
  query_blocks_.clear();
  value_blocks_.clear();
  secondaries_.clear();
  outside_passes_ = inside_passes_ = inside_multiview_passes_ = {};
  segments_.clear();
  marks_.clear();
  names_.clear();
}

Query Recording::query_outside_pass(QueryType type) {
  note_pass_state(false);
  return take_query(outside_passes_[static_cast<size_t>(type)], type, 1, false);
}

Query Recording::query_inside_pass(QueryType type, uint32_t views) {
  auto& cursors = views > 1 ? inside_multiview_passes_ : inside_passes_;
  return take_query(cursors[static_cast<size_t>(type)], type, views, true);
}

Query Recording::take_query(Cursor& cursor, QueryType type, uint32_t count, bool inside_pass) {
  if (cursor.block == nullptr || cursor.used + count > QueryBlock::kSize) {
    QueryLease lease = pool_.take_queries(type);
    if (!lease) return {};
    const QueryBlock* block = query_blocks_.emplace_back(std::move(lease)).get();
    segments_.push_back({.queries = block,
                         .type = type,
                         .needs_reset = inside_pass,
                         .may_be_missing = count > 1 || (simultaneous_ && several_queues_)});
    cursor = {.block = block, .segment = static_cast<uint32_t>(segments_.size() - 1)};
    needs_reset_ |= inside_pass;
    if (!inside_pass) pool_.record_reset(commands_, {.queries = block, .count = QueryBlock::kSize});
  }
  const Query query{
      {cursor.segment, cursor.used}, cursor.block->pool, cursor.block->first + cursor.used};
  segments_[cursor.segment].count = cursor.used += count;
  return query;
}

void Recording::add(Mark mark, std::string_view name) {
  mark.name_offset = static_cast<uint32_t>(names_.size());
  mark.name_size = static_cast<uint32_t>(name.size());
  names_ += name;
  marks_.push_back(mark);
}

bool Recording::writes_to(const Segment& segment) const {
  if (segment.queries == nullptr && segment.saved == nullptr) return false;
  return std::ranges::any_of(segments_, [&](const Segment& own) {
    return own.queries == segment.queries && own.saved == segment.saved;
  });
}

bool Recording::moves_to(const void* queue) const {
  if (!may_repeat_ || segments_.empty()) return false;
  const void* last = last_queue_.exchange(queue);
  bool moves = last != nullptr && last != queue;
  for (const auto& secondary : secondaries_) moves |= secondary->moves_to(queue);
  return moves;
}

bool Recording::must_prepare_for(const Recording& secondary) const {
  if (!secondary.may_repeat_) return false;
  return secondary.needs_reset_ || std::ranges::any_of(segments_, [&](const Segment& segment) {
           return secondary.writes_to(segment);
         });
}

void Recording::prepare_for(const Recording& secondary) {
  save_from(secondary);
  if (!secondary.starts_outside_pass()) return;
  for (const Segment& segment : secondary.segments_) {
    if (segment.needs_reset) pool_.record_reset(commands_, segment);
  }
}

void Recording::save_from(const Recording& secondary) {
  const bool in_pass = !secondary.starts_outside_pass() && ends_in_pass_ != false;
  for (Segment& segment : segments_) {
    if (!secondary.writes_to(segment)) continue;
    if (in_pass) say(Note::kRepeatedWhileSuspended);
    ValueLease lease = in_pass ? nullptr : pool_.take_values();
    const ValueBlock* block = lease.get();
    if (lease) {
      value_blocks_.push_back(std::move(lease));
      // An earlier run of this command buffer wrote the same memory.
      pool_.record_barrier(commands_);
      pool_.record_copy(commands_, segment, *block, 0);
    }
    segment = {.saved = block,
               .count = segment.count,
               .type = segment.type,
               .may_be_missing = segment.may_be_missing};
  }
}

void Recording::append(std::shared_ptr<const Recording> secondary) {
  const Recording& other = *secondaries_.emplace_back(std::move(secondary));
  for (Mark mark : other.marks_) {
    for (Slot* slot : {&mark.slot, &mark.statistics}) {
      if (*slot) slot->segment += static_cast<uint32_t>(segments_.size());
    }
    mark.name_offset += static_cast<uint32_t>(names_.size());
    marks_.push_back(mark);
  }
  const bool was_reset = other.may_repeat_ && other.starts_outside_pass();
  for (Segment segment : other.segments_) {
    segment.needs_reset &= !was_reset;
    needs_reset_ |= segment.needs_reset;
    segments_.push_back(segment);
  }
  names_ += other.names_;
  may_repeat_ |= other.may_repeat_;
  if (other.starts_in_pass_) note_pass_state(*other.starts_in_pass_);
  if (other.ends_in_pass_) note_pass_state(*other.ends_in_pass_);
}

std::shared_ptr<Recording> RecordingPool::take(VkCommandBuffer commands, bool simultaneous) {
  std::unique_ptr<Recording> recording;
  if (const std::lock_guard lock(mutex_); !spares_.empty()) {
    recording = std::move(spares_.back());
    spares_.pop_back();
  }
  if (!recording) recording = std::make_unique<Recording>(blocks_, several_queues_);
  recording->begin(commands, simultaneous);
  return {recording.release(), [this](Recording* used) { give_back(used); }};
}

void RecordingPool::give_back(Recording* recording) {
  std::unique_ptr<Recording> spare(recording);
  spare->clear();  // Outside the lock, since its secondaries come back too.
  const std::lock_guard lock(mutex_);
  if (spares_.size() < kMostSpares) spares_.push_back(std::move(spare));
}

}  // namespace framelens::vulkan
