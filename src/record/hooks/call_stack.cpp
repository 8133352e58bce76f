#include "record/hooks/call_stack.h"

#include <algorithm>

namespace framelens::record {
namespace {

// An interpreter may go from tail call to tail call for ever.
constexpr uint16_t kMostTailCalls = 1024;
// Nothing says when a fiber is thrown away.
constexpr size_t kMostStacks = 1 << 18;
// How far below its innermost hooked call a stack that is taken up again may be.
constexpr uint64_t kResumeBytes = 64 << 10;

bool has_call(std::span<const OpenCall> calls, uint64_t slot) {
  for (auto call = calls.rbegin(); call != calls.rend() && call->slot <= slot; ++call) {
    if (call->slot == slot) return true;
  }
  return false;
}

}  // namespace

CallStack::CallStack(CallLedger& ledger, Fibers& fibers)
    : ledger_(ledger), fibers_(fibers), calls_{{.slot = UINT64_MAX}} {
  fibers_.threads.push_back(this);
}

CallStack::~CallStack() { std::erase(fibers_.threads, this); }

void CallStack::enter_by_tail_call(uint64_t slot, uint32_t function, bool is_recorded,
                                   bool switches_stacks) {
  if (innermost().tail_calls >= kMostTailCalls) {
    // The last stays, as the caller. Those between it and the first are taken to end here.
    OpenCall last = innermost();
    ledger_.leave(last.function);
    calls_.pop_back();
    while (innermost().tail_calls > 0) end_innermost();
    ledger_.begin(last.function, 0, capture::CallStart::kResumed);
    last.tail_calls = 1;
    calls_.push_back(last);
  }
  const auto before = static_cast<uint16_t>(is_innermost(slot) ? innermost().tail_calls + 1 : 0);
  const int64_t start = ledger_.begin(function, innermost().function, capture::CallStart::kBrief);
  calls_.push_back({slot, start, function, before, is_recorded, switches_stacks});
}

// If it is not certain that they were skipped, those beyond a wide gap may be a fiber that was
// taken for a callee, and are kept for when it comes back.
void CallStack::end_calls_up_to(uint64_t slot, bool is_certain) {
  size_t first = calls_.size();
  while (first > 1 && calls_[first - 1].slot <= slot) --first;
  for (size_t depth = calls_.size(); !is_certain && depth-- > std::max<size_t>(first, 2);) {
    if (calls_[depth - 1].slot - calls_[depth].slot > kNearBytes) set_aside_from(depth);
  }
  while (calls_.size() > first) end_innermost();
}

void CallStack::give_up(std::span<const OpenCall> calls) {
  for (const OpenCall& call : calls) ledger_.note_unfinished(call.function);
}

void CallStack::set_aside_from(size_t depth) {
  if (depth >= calls_.size()) return;
  auto& stacks = fibers_.set_aside;
  if (stacks.size() >= kMostStacks) give_up(stacks.extract(stacks.begin()).mapped());
  std::vector<OpenCall>& stack = stacks[innermost().slot];
  give_up(stack);
  stack.assign(calls_.begin() + static_cast<ptrdiff_t>(depth), calls_.end());
  for (OpenCall& call : stack) call.start -= ledger_.fine_clock();
  for (; calls_.size() > depth; calls_.pop_back()) ledger_.leave(innermost().function);
}

void CallStack::resume(SetAside stack) {
  const std::vector<OpenCall> calls = std::move(fibers_.set_aside.extract(stack).mapped());
  set_aside_from(1);
  interrupted_ = 0;
  for (OpenCall call : calls) {
    call.start += ledger_.begin(call.function, 0, capture::CallStart::kResumed);
    calls_.push_back(call);
  }
}

// Takes up a stack that holds `slot`, or ends just above it, if that fits better than this one. One
// that waits in a switch can go on only by returning from that.
bool CallStack::resume_around(uint64_t slot) {
  auto& stacks = fibers_.set_aside;
  const auto above = stacks.upper_bound(slot);
  if (above != stacks.begin()) {
    const auto below = std::prev(above);
    if (below->second.front().slot >= slot && !below->second.back().switches_stacks) {
      resume(below);
      return true;
    }
  }
  const bool fits = above != stacks.end() && above->first - slot < kResumeBytes &&
                    !above->second.back().switches_stacks &&
                    above->first - slot < innermost().slot - slot;
  if (fits) resume(above);
  return fits;
}

void CallStack::find_stack_of_entry(uint64_t slot) {
  if (innermost().switches_stacks) set_aside_from(1);
  const bool is_within =
      !is_empty() && slot >= innermost().slot && slot < calls_[1].slot + kNearBytes;
  if (is_within || resume_around(slot)) {
    end_calls_up_to(slot, false);
  } else if (!is_empty() && innermost().slot - slot > kLargestFrameBytes) {
    interrupted_ = innermost().slot;
    set_aside_from(1);
  }
}

bool CallStack::find_call(uint64_t slot) {
  if (!has_call(calls_, slot)) {
    for (CallStack* other : fibers_.threads) {
      if (fibers_.set_aside.contains(slot)) break;
      // The fiber left that thread, which has made no hooked call since.
      if (has_call(other->calls_, slot)) other->leave_stack();
    }
    // A fiber's stack may lie within a frame of another.
    constexpr int kMostNested = 64;
    auto stack = fibers_.set_aside.upper_bound(slot);
    for (int tries = 0;; ++tries) {
      if (stack == fibers_.set_aside.begin() || tries == kMostNested) return false;
      if (has_call((--stack)->second, slot)) break;
    }
    resume(stack);
  }
  end_calls_up_to(slot - 1, false);
  return true;
}

void CallStack::leave_stack() {
  const bool paused = ledger_.paused();
  ledger_.set_paused(false);
  set_aside_from(1);
  ledger_.set_paused(paused);
}

void CallStack::jump(uint64_t stack_pointer) {
  const uint64_t slot = stack_pointer - 1;
  const bool is_within =
      !is_empty() && slot + kNearBytes >= innermost().slot && slot < calls_[1].slot;
  if (is_within || resume_around(slot) || (!is_empty() && slot - calls_[1].slot < kResumeBytes)) {
    end_calls_up_to(slot, true);
  } else {
    set_aside_from(1);
  }
}

void CallStack::return_to_interrupted() {
  const auto stack = fibers_.set_aside.find(std::exchange(interrupted_, 0));
  if (stack != fibers_.set_aside.end()) resume(stack);
}

void CallStack::abandon(bool is_last) {
  ledger_.set_paused(false);
  // The fiber may go on in another thread.
  if (innermost().switches_stacks) set_aside_from(1);
  give_up(std::span(calls_).subspan(1));
  for (; !is_empty(); calls_.pop_back()) ledger_.leave(innermost().function);
  if (!is_last) return;
  for (const auto& [slot, calls] : fibers_.set_aside) give_up(calls);
  fibers_.set_aside.clear();
}

}  // namespace framelens::record
