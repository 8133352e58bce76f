#include "model/nester.h"

namespace framelens::model {

size_t Nester::begin(const Span& span, uint64_t family) {
  size_t& home = homes_[family];
  end_until(home, span.time.start_ns);
  const Pile& pile = piles_[home];
  const bool is_home = pile.family == family && (family == 0 || !pile.open.empty());
  const bool fits = pile.open.empty() || span.time.end_ns <= pile.open.back().time.end_ns;
  const size_t track = is_home && fits ? home : take_spare(span);
  if (!is_home) home = track;
  piles_[track].family = family;
  piles_[track].open.push_back(span);
  return track;
}

void Nester::end_all() {
  for (size_t track = 0; track < piles_.size(); ++track) end_until(track, INT64_MAX);
}

void Nester::end_until(size_t track, int64_t time_ns) {
  std::vector<Span>& open = piles_[track].open;
  while (!open.empty() && open.back().time.end_ns <= time_ns) {
    end_(track, open.back(), open.size() > 1 ? &open[open.size() - 2] : nullptr);
    open.pop_back();
  }
}

size_t Nester::take_spare(const Span& span) {
  size_t track = piles_.size();
  if (!spares_.empty() && spares_.top().first <= span.time.start_ns) {
    track = spares_.top().second;
    spares_.pop();
    end_until(track, span.time.start_ns);
  } else {
    piles_.emplace_back();
  }
  spares_.emplace(span.time.end_ns, track);
  return track;
}

}  // namespace framelens::model
