// Zones summed by name.
#pragma once

#include <vector>

#include "analysis/query.h"

namespace framelens::analysis {

// Only finished zones have a duration, so only they are in the count and the times.
struct ZoneTotal {
  const model::Site* site;  // The first with the name.
  int64_t count = 0;
  int64_t unfinished = 0;
  // Within the selection. A zone inside another of its name adds nothing to the total.
  int64_t total_ns = 0;
  int64_t self_ns = 0;
  // Of whole zones, also where they reach out of the selection.
  int64_t sum_ns = 0;
  int64_t min_ns = INT64_MAX;
  int64_t max_ns = 0;
};

// Largest self time first. A capture loaded without spans gives only count and self time, and
// ignores the selection.
std::vector<ZoneTotal> zone_totals(const model::Capture& capture, const Selection& selection);

}  // namespace framelens::analysis
