// The process's rings. A thread takes one per session and gives it back when it ends, so that
// short-lived threads cost no system calls for memory and no more rings than run at once.
#pragma once

#include <x86intrin.h>

#include <cstdint>

#include "ingame/runtime/clock.h"
#include "wire/control.h"
#include "wire/ring_writer.h"

namespace framelens::runtime {

struct Ring {
  uint64_t ticks() const { return key.uses_monotonic_clock() ? monotonic_ns() : __rdtsc(); }

  wire::RingWriter writer;
  wire::SessionKey key;
  void* memory;
  size_t bytes;
  Ring* next = nullptr;
  bool taken = true;
  bool introduced = false;    // The ring has said which thread it now belongs to.
  bool named = false;         // And what the game calls that thread.
  int64_t next_probe_ns = 0;  // When a full ring may next ask whether its recorder lives.
};

// Returns null when no ring can be had now. Leaves the session if it turns out to be gone.
Ring* take_ring(wire::SessionKey key);
void give_back_ring(Ring* ring);

// The child of a fork must not write to its parent's rings. With `in_use`, the fork came from a
// signal handler that interrupted a write, so the memory must stay valid.
void forget_rings_after_fork(bool in_use);

}  // namespace framelens::runtime
