// Turns a GPU's timestamps into nanoseconds on CLOCK_MONOTONIC.
#pragma once

#include <cstdint>
#include <optional>

namespace framelens::gpu {

// One moment on both clocks, and how fast the GPU's runs.
struct Calibration {
  uint64_t ticks;
  int64_t ns;
  double ns_per_tick;
};

// The bits of a timestamp that count, given a queue family's timestampValidBits.
constexpr uint64_t tick_mask(uint32_t valid_bits) {
  return valid_bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << valid_bits) - 1;
}

// The tick length that two calibrations show, unless it is too far from the driver's `nominal` one
// to be drift: a GPU's clock may stop or restart while the GPU sleeps.
std::optional<double> measure_ns_per_tick(const Calibration& earlier, const Calibration& later,
                                          uint64_t mask, double nominal);

// What is known of one finished batch.
struct BatchTimes {
  uint64_t start_ticks;
  uint64_t end_ticks;
  int64_t submitted_ns;  // It cannot have started before this,
  int64_t seen_ns;       // nor ended after this.
  std::optional<Calibration> calibration;
};

// Where one batch lies on the CPU's clock.
struct Placement {
  // Null for a timestamp that was not taken during the batch.
  std::optional<int64_t> to_ns(uint64_t ticks) const;

  int64_t start_ns;
  int64_t end_ns;
  uint64_t start_ticks;
  uint64_t duration_ticks;
  uint64_t mask;
  double ns_per_tick;
};

// Places the batches of one queue, in order. A batch always comes to lie between its submitted_ns
// and its seen_ns. Without calibrations, those limits are all there is: the first batch is taken to
// start when it was submitted, and that guess moves only as far as later batches prove it wrong.
// Times are then early by the shortest delay from submit to start, and durations are unaffected.
class GpuClock {
 public:
  GpuClock(uint32_t valid_bits, double ns_per_tick)
      : mask_(tick_mask(valid_bits)), ns_per_tick_(ns_per_tick) {}

  // Null if the batch claims to have taken longer than is possible.
  std::optional<Placement> place(const BatchTimes& batch);

 private:
  uint64_t mask_;
  double ns_per_tick_;
  std::optional<Calibration> guess_;
};

}  // namespace framelens::gpu
