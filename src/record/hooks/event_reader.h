// The recorder's end of a ring of hook events. The game may scribble on it at any moment, so every
// value is read once and checked.
#pragma once

#include <memory>

#include "base/file.h"
#include "record/hooks/call_stack.h"
#include "record/hooks/function_catalog.h"
#include "record/progress.h"
#include "record/tick_clock.h"
#include "wire/hooks.h"

namespace framelens::record {

// What all readers of a session share. They run on one thread.
struct CallContext {
  CallContext(capture::Batch& output, Progress& totals, bool spans, int64_t start_ns)
      : batch(output),
        progress(totals),
        functions(output),
        keeps_spans(spans),
        period_ns(start_ns) {}

  capture::Batch& batch;
  Progress& progress;
  FunctionCatalog functions;
  bool keeps_spans;
  int64_t period_ns;  // When the present period began.
  TickScale scale;
  uint32_t tracks = 0;
  uint64_t damage = 0;
  int64_t paused_ns = 0;
};

// What those of a process share.
struct CallProcess {
  int pid;
  bool in_pid_namespace;
  HookCost cost;
  Fibers fibers;
};

class EventReader {
 public:
  static constexpr int64_t kNever = INT64_MAX;

  static bool is_ring(const Mapping& memory);
  EventReader(Mapping memory, CallContext& context, CallProcess& process);

  // Fixes how far read() will go, and returns the events up to there.
  uint64_t look();
  int64_t next_ns() const;
  int64_t last_ns() const { return thread_ ? thread_->ledger.last_ns() : 0; }

  // Takes the events before `end_ns`, but stops at one after `others_ns` that changes stacks.
  void read(int64_t end_ns, int64_t others_ns);

  // Notes whether the thread still exists, which it may not with calls open. Call it before look().
  void check_thread(int64_t time_ns);
  // The process lived until `alive_ns` at least.
  void end_period(int64_t end_ns, int64_t alive_ns);
  // Ends the thread at `time_ns`. With `is_last`, no other thread of the process follows.
  void close(int64_t time_ns, bool is_last);

 private:
  struct Thread {
    Thread(CallContext& context, CallProcess& process, int id, int64_t time_ns)
        : tid(id),
          ledger(context.batch, context.tracks, process.cost, context.keeps_spans, time_ns),
          stack(ledger, process.fibers) {}

    int tid;
    int64_t alive_ns = 0;
    bool has_ended = false;
    CallLedger ledger;
    CallStack stack;
  };

  wire::hooks::EventRing& ring() const {
    return *reinterpret_cast<wire::hooks::EventRing*>(memory_.data());
  }
  wire::hooks::Event event_at(uint64_t position) const;
  bool is_void(uint64_t position) const;
  void read_plain(int64_t end_ns);
  void take(const wire::hooks::Event& event, int64_t time_ns);
  void take_entry(const wire::hooks::Event& event, Thread& thread);
  void start_thread(int tid, int64_t time_ns);
  void end_thread(int64_t time_ns, bool is_last);

  Mapping memory_;
  uint64_t mask_;
  CallContext& context_;
  CallProcess& process_;
  uint64_t head_ = 0;
  uint64_t old_head_ = 0;
  uint64_t tail_ = 0;
  uint64_t calls_ = 0;
  std::unique_ptr<Thread> thread_;
};

}  // namespace framelens::record
