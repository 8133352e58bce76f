#include "record/tick_clock.h"

#include <cpuid.h>
#include <x86intrin.h>

#include <cmath>
#include <string>

#include "base/clock.h"
#include "base/process.h"

namespace framelens::record {
namespace {

// A new anchor moves times by the error of a reading, some tens of nanoseconds. Keeping one for a
// while leaves that to the few zones that span a change.
constexpr int64_t kAnchorLifeNs = 100 * kMillisecond;

bool has_invariant_tsc() {
  // CPUID Fn8000_0007 EDX bit 8, in both Intel's and AMD's manuals.
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) != 0 && (edx >> 8 & 1) != 0;
}

}  // namespace

bool tsc_is_usable() {
  // The kernel watches the TSC, and withdraws it from this list when cores disagree.
  const std::string folder = "/sys/devices/system/clocksource/clocksource0/";
  if (first_line_of(folder + "current_clocksource") == "tsc") return true;
  return has_invariant_tsc() &&
         first_line_of(folder + "available_clocksource").find("tsc") != std::string::npos;
}

TickClock::Reading TickClock::read(bool uses_tsc) {
  if (!uses_tsc) {
    const int64_t ns = now_ns();
    return {static_cast<uint64_t>(ns), ns};
  }
  // An interrupt may fall between the two clocks, so the tightest of a few tries is kept.
  Reading best{};
  uint64_t best_gap = UINT64_MAX;
  for (int attempt = 0; attempt < 4; ++attempt) {
    _mm_lfence();
    const uint64_t before = __rdtsc();
    const int64_t ns = now_ns();
    _mm_lfence();
    const uint64_t gap = __rdtsc() - before;
    if (gap < best_gap) best = {before + gap / 2, ns};
    best_gap = std::min(gap, best_gap);
  }
  return best;
}

const TickScale& TickClock::update(Reading now) {
  scale_.latest_ns = now.ns + kMicrosecond;
  const int64_t age_ns = now.ns - anchor_.ns;
  const auto ticks = static_cast<int64_t>(now.ticks - anchor_.ticks);
  if (age_ns <= 0) return scale_;
  const double rate = std::ldexp(static_cast<double>(age_ns) / static_cast<double>(ticks),
                                 TickScale::kFractionBits);
  // Across a suspend the TSC runs on or restarts, while CLOCK_MONOTONIC stands still.
  const bool odd =
      ticks <= 0 ||
      (has_rate_ && std::abs(rate / static_cast<double>(scale_.ns_per_tick) - 1) > 0.01);
  // Early on, an anchor lives no longer than the stretch that its rate was measured over.
  if (!odd && age_ns < std::min(kAnchorLifeNs, anchor_.ns - first_ns_)) return scale_;

  odd_rates_ = odd ? odd_rates_ + 1 : 0;
  if (ticks > 0 && (!odd || odd_rates_ > 2)) {
    scale_.ns_per_tick = std::llround(rate);
    has_rate_ = true;
  }
  anchor_ = now;
  scale_.anchor_word = wire::first_word(now.ticks, 0);
  scale_.anchor_ns = now.ns;
  return scale_;
}

}  // namespace framelens::record
