// Tells a driver's lies from a machine's noise.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "record/gpu/self_test_results.h"

namespace framelens::record {

// For one piece of a sequence, a value from each round.
struct PieceTimes {
  std::vector<double> reported_ns;  // By the driver's timestamps.
  std::vector<double> alone_ns;     // By the CPU's clock, less the least latency.
  // The least time that any piece of this kind took alone, scaled to this one's size.
  double floor_ns = INFINITY;
};

// From an empty submit to its fence.
struct Latency {
  double least_ns;
  double slow_ns;  // What one wait in four took.
};

Outcome judge_times(const std::array<PieceTimes, selftest::kPieces>& pieces, Latency latency);

// `counts` holds the fragment shader invocations that were reported for each piece.
Outcome judge_counts(const std::array<std::vector<double>, selftest::kPieces>& counts,
                     double in_a_unit);

// Of a check, from those of its sequences. It has the ratios of the worst one.
Outcome combine(std::span<const Outcome> outcomes);

}  // namespace framelens::record
