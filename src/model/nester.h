// Deals spans that may overlap in any way onto tracks on which they nest.
#pragma once

#include <functional>
#include <queue>
#include <unordered_map>
#include <vector>

#include "model/spans.h"

namespace framelens::model {

class Nester {
 public:
  // `parent` is null for a track's outermost span.
  using End = std::function<void(size_t track, const Span& span, const Span* parent)>;

  // `end` is told of each track's spans in the order in which they end.
  explicit Nester(End end) : end_(std::move(end)) {}

  // Returns the span's track. Spans must come in order of their starts, the outer of two first.
  // One nests only within its own family, and track 0 is kept for family 0.
  size_t begin(const Span& span, uint64_t family = 0);
  void end_all();

 private:
  struct Pile {
    uint64_t family = 0;
    std::vector<Span> open;
  };
  using Spare = std::pair<int64_t, size_t>;  // When it is free, and the track.

  void end_until(size_t track, int64_t time_ns);
  size_t take_spare(const Span& span);

  End end_;
  std::vector<Pile> piles_{1};
  std::unordered_map<uint64_t, size_t> homes_{{0, 0}};  // By family.
  std::priority_queue<Spare, std::vector<Spare>, std::greater<>> spares_;
};

}  // namespace framelens::model
