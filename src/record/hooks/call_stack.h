// Works out from the addresses in a thread's events which calls are open, on which fiber.
//
// A call is known by the address of its return address. An exit matches exactly one open call,
// wherever that is. An entry is usually just below the innermost call; if it is not, frames were
// skipped or the stack is another. Exceptions, longjmp, swapcontext and functions that load rsp
// announce themselves, and only for the rest is distance used to guess.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "record/hooks/call_ledger.h"

namespace framelens::record {

class CallStack;

struct OpenCall {
  uint64_t slot;
  int64_t start;  // On its thread's fine clock. While it is set aside, less that clock.
  uint32_t function;
  uint16_t tail_calls;  // How many of the calls before it share its slot.
  bool is_recorded;     // It is a root or beneath one.
  bool switches_stacks;
};

// What the threads of a process share.
struct Fibers {
  // The calls of each stack that no thread is on, by the slot of the innermost.
  std::map<uint64_t, std::vector<OpenCall>> set_aside;
  std::vector<CallStack*> threads;
};

class CallStack {
 public:
  CallStack(CallLedger& ledger, Fibers& fibers);
  CallStack(const CallStack&) = delete;
  CallStack& operator=(const CallStack&) = delete;
  ~CallStack();

  const OpenCall& innermost() const { return calls_.back(); }
  bool is_empty() const { return calls_.size() == 1; }

  // An event for which these are false needs one of the members that find its stack, and other
  // threads' earlier events must have been taken first.
  bool is_plain_entry(uint64_t slot) const {
    const OpenCall& caller = innermost();
    const uint64_t distance = caller.slot - slot - 1;
    return !caller.switches_stacks &&
           (distance < kNearBytes ||
            (fibers_.set_aside.empty() && (distance < kLargestFrameBytes || is_empty())));
  }
  bool is_innermost(uint64_t slot) const { return innermost().slot == slot; }

  void find_stack_of_entry(uint64_t slot);
  // Returns false if there is no such call, as after a fork.
  bool find_call(uint64_t slot);
  void jump(uint64_t stack_pointer);

  void enter(uint64_t slot, uint32_t function, bool is_recorded, bool switches_stacks) {
    const int64_t start = ledger_.begin(function, innermost().function, capture::CallStart::kCall);
    calls_.push_back({slot, start, function, 0, is_recorded, switches_stacks});
  }
  void enter_by_tail_call(uint64_t slot, uint32_t function, bool is_recorded, bool switches_stacks);

  // Ends the innermost call, and those that tail-called it.
  void exit() {
    for (bool more = !is_empty(); more;) {
      more = innermost().tail_calls > 0;
      end_innermost();
    }
    if (interrupted_ != 0 && is_empty()) [[unlikely]] {
      return_to_interrupted();
    }
  }

  // The thread has ended. With `is_last`, so has its process.
  void abandon(bool is_last);

 private:
  // Two stacks are never this close.
  static constexpr uint64_t kNearBytes = 4096;
  static constexpr uint64_t kLargestFrameBytes = 4 << 20;
  using SetAside = std::map<uint64_t, std::vector<OpenCall>>::iterator;

  void end_innermost() {
    ledger_.end(innermost().function, innermost().start);
    calls_.pop_back();
  }
  void end_calls_up_to(uint64_t slot, bool is_certain);
  void set_aside_from(size_t depth);
  void leave_stack();
  void give_up(std::span<const OpenCall> calls);
  void resume(SetAside stack);
  bool resume_around(uint64_t slot);
  void return_to_interrupted();

  CallLedger& ledger_;
  Fibers& fibers_;
  std::vector<OpenCall> calls_;  // The first stands for the time outside every call.
  uint64_t interrupted_ = 0;     // The stack that was left without notice, as for a signal.
};

}  // namespace framelens::record
