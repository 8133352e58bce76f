#include "record/hooks/event_reader.h"

#include <sys/mman.h>

#include <bit>
#include <csignal>

#include "base/process.h"
#include "capture/rows.h"

namespace framelens::record {
namespace {

using namespace wire::hooks;

// How soon a game that waits for room gets some.
constexpr uint64_t kEventsAtOnce = 8192;

uint32_t picoseconds(int64_t fine) { return static_cast<uint32_t>(fine * 1000 >> kFineBits); }

}  // namespace

bool EventReader::is_ring(const Mapping& memory) {
  const size_t bytes = memory.size() - wire::kPageBytes;
  return std::has_single_bit(bytes) && bytes >= kLeastRingEvents * sizeof(Event);
}

EventReader::EventReader(Mapping memory, CallContext& context, CallProcess& process)
    : memory_(std::move(memory)),
      mask_((memory_.size() - wire::kPageBytes) / sizeof(Event) - 1),
      context_(context),
      process_(process) {}

uint64_t EventReader::look() {
  old_head_ = head_;
  head_ = ring().head.load(std::memory_order_acquire);
  // The writer goes on from whatever a stray write left there.
  if (head_ - tail_ > mask_ + 1) {
    ++context_.damage;
    old_head_ = tail_ = head_;
  }
  ring().tail.store(tail_, std::memory_order_release);
  return head_ - tail_;
}

Event EventReader::event_at(uint64_t position) const {
  const volatile Event& event = ring().events()[position & mask_];
  return {event.stamp, event.detail};
}

bool EventReader::is_void(uint64_t position) const {
  return position + 1 != head_ && event_at(position + 1).kind() == EventKind::kVoidsPrevious;
}

int64_t EventReader::next_ns() const {
  if (tail_ == head_) return kNever;
  const int64_t time_ns = context_.scale.time_ns(event_at(tail_ + (is_void(tail_) ? 1 : 0)).stamp);
  // One that was there a pass ago cannot be from the future, and must not hold up the ring.
  return time_ns >= context_.scale.latest_ns && tail_ < old_head_ ? 0 : time_ns;
}

[[gnu::always_inline]] inline void EventReader::take_entry(const Event& event, Thread& thread) {
  const FunctionCatalog::Known known = context_.functions.find(event.id());
  if (!known.is_valid) [[unlikely]] {
    ++context_.damage;
    return;
  }
  const OpenCall& caller = thread.stack.innermost();
  const bool is_recorded = known.is_root || caller.is_recorded;
  uint32_t function = is_recorded ? known.function : 0;
  if (function == 0 && is_recorded && !known.is_hidden) [[unlikely]] {
    function = context_.functions.write(event.id());
  }
  calls_ += function != 0 ? 1 : 0;
  if (event.kind() == EventKind::kEnter) [[likely]] {
    thread.stack.enter(event.value(), function, is_recorded, known.switches_stacks);
  } else if (event.kind() == EventKind::kTailEnter) {
    thread.stack.enter_by_tail_call(event.value(), function, is_recorded, known.switches_stacks);
  } else {
    thread.ledger.begin(function, caller.function, capture::CallStart::kBrief);
    thread.ledger.leave(function);
  }
}

// The hot loop. It stops at the first event that is anything but a call on the same stack.
void EventReader::read_plain(int64_t end_ns) {
  if (!thread_ || thread_->ledger.paused()) return;
  Thread& thread = *thread_;
  const TickScale scale = context_.scale;
  const uint64_t end = tail_ + std::min(head_ - tail_, kEventsAtOnce);
  uint64_t position = tail_;
  for (; position != end; ++position) {
    __builtin_prefetch(&ring().events()[(position + 64) & mask_]);
    const Event event = event_at(position);
    const int64_t time_ns = scale.time_ns(event.stamp);
    if (time_ns >= end_ns || is_void(position)) break;
    const EventKind kind = event.kind();
    if (kind == EventKind::kExit && thread.stack.is_innermost(event.value())) {
      thread.ledger.advance(time_ns, thread.stack.innermost().function);
      thread.stack.exit();
    } else if (kind == EventKind::kEnter || kind == EventKind::kCount
                   ? thread.stack.is_plain_entry(event.value())
                   : (kind == EventKind::kTailEnter || kind == EventKind::kTailCount) &&
                         thread.stack.is_innermost(event.value())) {
      thread.ledger.advance(time_ns, thread.stack.innermost().function);
      take_entry(event, thread);
    } else {
      break;
    }
  }
  tail_ = position;
}

void EventReader::take(const Event& event, int64_t time_ns) {
  const EventKind kind = event.kind();
  if (kind == EventKind::kThreadStart)
    return start_thread(static_cast<int>(event.value()), time_ns);
  if (!thread_) start_thread(process_.pid, time_ns);
  CallStack& stack = thread_->stack;
  thread_->ledger.advance(time_ns, stack.innermost().function);
  thread_->ledger.set_paused(kind == EventKind::kPause);
  const uint64_t slot = event.value();
  switch (kind) {
    case EventKind::kTailEnter:
    case EventKind::kTailCount:
      if (!stack.find_call(slot)) stack.find_stack_of_entry(slot);
      return take_entry(event, *thread_);
    case EventKind::kEnter:
    case EventKind::kCount:
      if (!stack.is_plain_entry(slot)) stack.find_stack_of_entry(slot);
      return take_entry(event, *thread_);
    case EventKind::kExit:
      if (stack.find_call(slot)) stack.exit();
      return;
    case EventKind::kUnwound:
      return stack.exit();
    case EventKind::kJump:
      return stack.jump(slot);
    case EventKind::kPause:
    case EventKind::kNothing:
    case EventKind::kVoidsPrevious:
      return;
    default:
      ++context_.damage;
  }
}

void EventReader::read(int64_t end_ns, int64_t others_ns) {
  // The caller saw that the first is due. Asking again could give another answer, and no progress.
  for (bool is_first = true; tail_ != head_; is_first = false) {
    const int64_t time_ns = next_ns();
    if (!is_first && time_ns >= std::min(end_ns, others_ns)) break;
    if (is_void(tail_)) ++tail_;
    take(event_at(tail_++), std::max(time_ns, context_.period_ns));
    for (uint64_t before = tail_ - kEventsAtOnce; tail_ - before == kEventsAtOnce;) {
      before = tail_;
      read_plain(end_ns);
      ring().tail.store(tail_, std::memory_order_release);
    }
  }
  context_.progress.calls += std::exchange(calls_, 0);
}

void EventReader::start_thread(int tid, int64_t time_ns) {
  end_thread(last_ns(), false);
  const int pid = process_.pid;
  if (process_.in_pid_namespace) tid = outer_tid(pid, tid).value_or(tid);
  const HookCost& cost = process_.cost;
  const capture::CallTrackRow track{++context_.tracks,          static_cast<uint32_t>(pid),
                                    static_cast<uint32_t>(tid), picoseconds(cost.inside),
                                    picoseconds(cost.outside),  picoseconds(cost.counting)};
  context_.batch.add(track);
  if (const std::string name = thread_name(pid, tid); !name.empty()) {
    context_.batch.add(
        capture::ThreadRow{time_ns, track.pid, track.tid, capture::ThreadEvent::kKernelName, name});
  }
  thread_ = std::make_unique<Thread>(context_, process_, tid, time_ns);
}

void EventReader::check_thread(int64_t time_ns) {
  if (!thread_ || thread_->stack.is_empty()) return;
  thread_->has_ended = tgkill(process_.pid, thread_->tid, 0) != 0 && errno == ESRCH;
  if (!thread_->has_ended) thread_->alive_ns = time_ns;
}

void EventReader::end_period(int64_t end_ns, int64_t alive_ns) {
  if (!thread_) return;
  CallLedger& ledger = thread_->ledger;
  if (thread_->has_ended && tail_ == head_) alive_ns = thread_->alive_ns;
  ledger.advance(std::min(end_ns, alive_ns), thread_->stack.innermost().function);
  ledger.write_spans();
  context_.progress.call_totals += ledger.write_period(context_.period_ns, end_ns);
}

void EventReader::end_thread(int64_t time_ns, bool is_last) {
  if (!thread_) return;
  if (thread_->has_ended) time_ns = std::min(time_ns, thread_->alive_ns);
  thread_->ledger.advance(time_ns, thread_->stack.innermost().function);
  thread_->stack.abandon(is_last);
  end_period(std::max(last_ns(), context_.period_ns), 0);
  context_.paused_ns += thread_->ledger.paused_ns();
  thread_.reset();
}

void EventReader::close(int64_t time_ns, bool is_last) {
  end_thread(time_ns, is_last);
  ring().closed = true;
  // A game that runs on may never look at this ring again, so its pages are freed from here.
  madvise(memory_.data() + wire::kPageBytes, memory_.size() - wire::kPageBytes, MADV_REMOVE);
}

}  // namespace framelens::record
