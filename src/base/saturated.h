// For sums over threads or records. A capture's times may span decades, as where an imported trace
// mixes two clocks, and then a few of them overflow.
#pragma once

#include <cstdint>

namespace framelens {

inline int64_t saturated_sum(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return b > 0 ? INT64_MAX : -INT64_MAX;
}

inline void add_saturated(int64_t& sum, int64_t amount) { sum = saturated_sum(sum, amount); }

}  // namespace framelens
