#include "record/stack_table.h"

namespace framelens::record {
namespace {

// Recursive code never runs out of new stacks. One that is forgotten just gets a second id.
constexpr size_t kMostSlots = size_t{2} << 20;

}  // namespace

StackTable::Numbering::Slot& StackTable::Numbering::slot_for(uint32_t caller,
                                                             binary::CodeAddress frame) {
  const uint64_t mixed = frame.address + (uint64_t{caller + frame.module} << 27);
  for (size_t index = mixed * 0x9E3779B97F4A7C15 >> 40;; ++index) {
    Slot& slot = slots_[index & (slots_.size() - 1)];
    if (slot.number == 0 || (slot.caller == caller && slot.frame == frame)) return slot;
  }
}

std::pair<uint32_t, bool> StackTable::Numbering::number(uint32_t caller,
                                                        binary::CodeAddress frame) {
  if (used_ * 2 >= kMostSlots) {
    std::fill(slots_.begin(), slots_.end(), Slot{});
    used_ = 0;
  } else if (used_ * 2 >= slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.number != 0) slot_for(slot.caller, slot.frame) = slot;
    }
  }
  Slot& slot = slot_for(caller, frame);
  if (slot.number != 0) return {slot.number, false};
  ++used_;
  slot = {frame, caller, ++count_};
  return {count_, true};
}

uint32_t StackTable::child_of(uint32_t caller, binary::CodeAddress frame) {
  const auto [stack, stack_is_new] = stacks_.number(caller, frame);
  if (!stack_is_new) return stack;
  const auto [location, location_is_new] = locations_.number(0, frame);
  if (location_is_new) {
    new_locations_.push_back({location, frame.module, frame.address});
    batch_.add(new_locations_.back());
  }
  batch_.add(capture::StackRow{stack, stack - caller, location});
  return stack;
}

uint32_t StackTable::id_of(std::span<const binary::CodeAddress> frames, size_t hint) {
  if (latest_.size() <= hint) latest_.resize(hint + 1);
  std::vector<Step>& path = latest_[hint];
  uint32_t stack = 0;
  for (size_t depth = 0; depth < frames.size(); ++depth) {
    const binary::CodeAddress frame = frames[frames.size() - 1 - depth];
    if (depth >= path.size() || path[depth].frame != frame) {
      path.resize(depth);
      path.push_back({frame, child_of(stack, frame)});
    }
    stack = path[depth].stack;
  }
  return stack;
}

}  // namespace framelens::record
