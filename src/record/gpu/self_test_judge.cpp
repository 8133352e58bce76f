#include "record/gpu/self_test_judge.h"

#include <cmath>

namespace framelens::record {
namespace {

using selftest::kPieces;
using selftest::kUnits;

constexpr size_t kFewestRounds = 6;
// Factors between a reported time and the true one. The gap between the first two keeps a driver
// that is near the line from getting either verdict by chance.
constexpr double kClose = 1.25;
constexpr double kApart = 1.33;
constexpr double kFarApart = 4;
constexpr size_t kFewestFar = 2;
constexpr double kNoChance = 1e-6;
// A GPU that splits a triangle to clip it shades a few pixels along the cut twice.
constexpr double kCountTolerance = 0.01;

size_t count_below(const std::vector<double>& values, double limit) {
  return std::ranges::count_if(values, [limit](double value) { return value < limit; });
}

// That the least `count` values of two lists of the same thing all come from the first.
double chance_of_leading(size_t count, size_t first_size, size_t second_size) {
  double chance = 1;
  for (size_t i = 0; i < count; ++i) {
    chance *=
        static_cast<double>(first_size - i) / static_cast<double>(first_size + second_size - i);
  }
  return chance;
}

// Noise only adds time, and both lists were taken in turns. If they measured the same thing, it
// would be most unlikely for many values of one to lie clearly below `least`, the other's.
bool mostly_below(const std::vector<double>& low, size_t other_size, double least) {
  return chance_of_leading(count_below(low, least / kApart), low.size(), other_size) < kNoChance;
}

// Some drivers lie only when they lose a race, and no noise makes work several times as fast.
bool at_times_far_below(const std::vector<double>& low, double least) {
  return count_below(low, least / kFarApart) >= kFewestFar;
}

// Both lists are sorted. On a busy machine every wait for a piece can be slow where its timestamps
// are not, so the driver gets the benefit of the quietest piece and of the slow waits.
bool is_lie(const PieceTimes& times, Latency latency) {
  const std::vector<double>& reported = times.reported_ns;
  const std::vector<double>& alone = times.alone_ns;
  const double floor_ns = std::min(alone.front(), times.floor_ns);
  return at_times_far_below(reported, floor_ns) ||
         mostly_below(reported, alone.size(), floor_ns - (latency.slow_ns - latency.least_ns)) ||
         mostly_below(alone, reported.size(), reported.front());
}

double error_of(double ratio) { return std::abs(std::log(std::max(ratio, 1e-6))); }

struct Judged {
  Verdict verdict;
  double ratio = 0;  // Of the reported time to the true one.
};

Judged judge_piece(PieceTimes times, Latency latency) {
  std::vector<double>& reported = times.reported_ns;
  std::vector<double>& alone = times.alone_ns;
  if (reported.empty()) return {Verdict::kUnmeasured};
  if (std::min(reported.size(), alone.size()) < kFewestRounds) return {Verdict::kOpen};
  std::ranges::sort(reported);
  std::ranges::sort(alone);
  // The CPU's clock is no witness for work that is about as short as the wait for it.
  if (alone.front() <= 3 * latency.least_ns) return {Verdict::kOpen};

  const double of_least = reported.front() / alone.front();
  if (is_lie(times, latency)) return {Verdict::kWrong, of_least};
  if (error_of(of_least) <= error_of(kClose)) return {Verdict::kTruthful, of_least};
  // One list may have had the only quiet moment, which the next values then make up for.
  const double of_next = reported[reported.size() / 4] / alone[alone.size() / 4];
  const bool agree = error_of(of_next) <= error_of(kClose) && error_of(of_least) < error_of(2);
  return {agree ? Verdict::kTruthful : Verdict::kOpen, of_next};
}

// One lie is enough, but the truth needs every piece.
Outcome outcome_of(const std::array<Judged, kPieces>& pieces) {
  Outcome outcome{Verdict::kTruthful};
  for (const Verdict verdict : {Verdict::kOpen, Verdict::kUnmeasured, Verdict::kWrong}) {
    if (std::ranges::count(pieces, verdict, &Judged::verdict) > 0) outcome.verdict = verdict;
  }
  for (size_t i = 0; i < kPieces; ++i) outcome.units[i] = pieces[i].ratio * kUnits[i];
  return outcome;
}

double worst_error_of(const Outcome& outcome) {
  double worst = 0;
  for (size_t i = 0; i < kPieces; ++i) {
    worst = std::max(worst, error_of(outcome.units[i] / kUnits[i]));
  }
  return worst;
}

}  // namespace

Outcome judge_times(const std::array<PieceTimes, kPieces>& pieces, Latency latency) {
  std::array<Judged, kPieces> judged{};
  for (size_t i = 0; i < kPieces; ++i) judged[i] = judge_piece(pieces[i], latency);
  return outcome_of(judged);
}

Outcome judge_counts(const std::array<std::vector<double>, kPieces>& counts, double in_a_unit) {
  std::array<Judged, kPieces> judged{};
  for (size_t i = 0; i < kPieces; ++i) {
    if (counts[i].empty() || in_a_unit <= 0) return {Verdict::kUnmeasured};
    const double truth = in_a_unit * kUnits[i];
    const double ratio =
        std::ranges::max(counts[i], {}, [&](double count) { return std::abs(count - truth); }) /
        truth;
    judged[i] = {std::abs(ratio - 1) <= kCountTolerance ? Verdict::kTruthful : Verdict::kWrong,
                 ratio};
  }
  return outcome_of(judged);
}

Outcome combine(std::span<const Outcome> outcomes) {
  for (const Verdict verdict : {Verdict::kWrong, Verdict::kOpen, Verdict::kTruthful}) {
    const Outcome* worst = nullptr;
    for (const Outcome& outcome : outcomes) {
      if (outcome.verdict != verdict) continue;
      if (worst == nullptr || worst_error_of(outcome) > worst_error_of(*worst)) worst = &outcome;
    }
    if (worst != nullptr) return verdict == Verdict::kOpen ? Outcome{} : *worst;
  }
  return {Verdict::kUnmeasured};
}

}  // namespace framelens::record
