#include "record/stack_table.h"

namespace framelens::record {
namespace {

// Recursive code never runs out of new stacks. One that is forgotten just gets a second id.
constexpr size_t kMostRemembered = 1'000'000;

}  // namespace

uint32_t StackTable::location_of(binary::CodeAddress frame) {
  const auto next_id = static_cast<uint32_t>(locations_.size() + 1);
  const auto [entry, is_new] = locations_.try_emplace({frame.module, frame.address}, next_id);
  if (is_new) {
    new_locations_.push_back({next_id, frame.module, frame.address});
    batch_.add(new_locations_.back());
  }
  return entry->second;
}

uint32_t StackTable::child_of(uint32_t caller, binary::CodeAddress frame) {
  if (stacks_.size() >= kMostRemembered) stacks_.clear();
  const Key key{uint64_t{caller} << 32 | frame.module, frame.address};
  const auto [entry, is_new] = stacks_.try_emplace(key, stack_count_ + 1);
  if (is_new) {
    ++stack_count_;
    batch_.add(capture::StackRow{stack_count_, stack_count_ - caller, location_of(frame)});
  }
  return entry->second;
}

uint32_t StackTable::id_of(std::span<const binary::CodeAddress> frames, size_t hint) {
  if (latest_.size() <= hint) latest_.resize(hint + 1);
  std::vector<Step>& path = latest_[hint];
  uint32_t stack = 0;
  for (size_t depth = 0; depth < frames.size(); ++depth) {
    const binary::CodeAddress frame = frames[frames.size() - 1 - depth];
    if (depth >= path.size() || path[depth].frame.address != frame.address ||
        path[depth].frame.module != frame.module) {
      path.resize(depth);
      path.push_back({frame, child_of(stack, frame)});
    }
    stack = path[depth].stack;
  }
  return stack;
}

}  // namespace framelens::record
