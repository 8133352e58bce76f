// Turns the ticks in a ring's records into nanoseconds on CLOCK_MONOTONIC.
#pragma once

#include <algorithm>
#include <cstdint>

#include "wire/records.h"

namespace framelens::record {

// Whether every core's TSC runs at one rate and agrees with the others.
bool tsc_is_usable();

// A line through one reading of both clocks. Small enough to copy into a loop's registers.
struct TickScale {
  // The time of the record that starts with `word`. Its 44 bits of ticks are taken to be the
  // nearest that fit, which is right within 24 minutes of the anchor at up to 6 GHz.
  int64_t time_ns(uint64_t word) const {
    // The code bits add less than a tick, and the result is the high half of one multiplication.
    const __int128_t product = __int128_t{static_cast<int64_t>(word - anchor_word)} * ns_per_tick;
    return std::min(anchor_ns + static_cast<int64_t>(product >> 64), latest_ns);
  }

  static constexpr int kFractionBits = 64 - wire::kCodeBits;

  uint64_t anchor_word = 0;
  int64_t anchor_ns = 0;
  int64_t ns_per_tick = int64_t{1} << kFractionBits;
  int64_t latest_ns = 0;  // A scribbled time must not lie in the future.
};

// The kernel does not always publish the TSC's rate, and NTP keeps bending CLOCK_MONOTONIC against
// it, so the rate is measured over and over.
class TickClock {
 public:
  struct Reading {
    uint64_t ticks;
    int64_t ns;
  };

  static Reading read(bool uses_tsc);

  explicit TickClock(Reading first) : anchor_(first), first_ns_(first.ns) {}

  // `now` must be read after the records that it will convert were written.
  const TickScale& update(Reading now);

 private:
  Reading anchor_;
  int64_t first_ns_;
  int odd_rates_ = 0;
  bool has_rate_ = false;
  TickScale scale_;
};

}  // namespace framelens::record
