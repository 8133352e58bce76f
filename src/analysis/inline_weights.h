// Ranks inlined functions by their Inline Weight: the number of places where one was inlined, times
// the summed calls of the functions that contain those places. Only containers that were called in
// the selection count, each once.
#pragma once

#include <vector>

#include "analysis/query.h"

namespace framelens::analysis {

struct InlineWeight {
  struct Place {
    const model::InlineSite* site;
    uint64_t container_calls;
  };

  uint32_t function = 0;
  std::vector<Place> places;  // Those of the most called container first.
  int64_t containers = 0;
  uint64_t container_calls = 0;
  uint64_t weight = 0;
};

// The heaviest first.
std::vector<InlineWeight> inline_weights(const model::Capture& capture, const Selection& selection);

// Where it is not known what was inlined, with the remedy. Empty if it is known nearly everywhere.
std::string describe_unknown_inlining(const model::Calls& calls);

}  // namespace framelens::analysis
