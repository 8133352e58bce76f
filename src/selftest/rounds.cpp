#include "selftest/rounds.h"

#include <algorithm>
#include <map>
#include <vector>

#include "selftest/report.h"

namespace framelens::selftest {
namespace {

// Long beside the latency of a fence, and short enough to run undisturbed now and then.
constexpr int64_t kShortestUnitNs = 1'250'000;
constexpr int64_t kLongestUnitNs = 20'000'000;
constexpr int64_t kLatenciesPerUnit = 10;
constexpr int64_t kTimeForRoundsNs = 8'000'000'000;

class Runner {
 public:
  Runner(Bench& bench, std::span<const Sequence> sequences) : bench_(bench) {
    for (const Sequence& sequence : sequences) {
      for (const Work work : sequence.pieces) efforts_[work] = 1;
      if (sequence.shape == Shape::kAfterPass) efforts_[Work::kDrawing] = 1;
    }
  }

  void size_the_work() {
    const int64_t latency_ns = best_time_of({}, 64);
    const int64_t unit_ns =
        std::clamp(kLatenciesPerUnit * latency_ns, kShortestUnitNs, kLongestUnitNs);
    for (auto& [work, effort] : efforts_) {
      // It grows only from a size that was seen to be short, and by little, so nothing can hang.
      for (int step = 0; step < 24; ++step) {
        const Piece unit = piece_of(work, 0);
        const int64_t time_ns = best_time_of({&unit, 1}, 8, unit_ns / 2) - latency_ns;
        const double most = kMostSteps * static_cast<double>(bench_.most_copies(work));
        if (time_ns >= unit_ns || effort >= most) break;
        const double lacking =
            static_cast<double>(unit_ns) / static_cast<double>(std::max<int64_t>(time_ns, 1));
        effort = std::min(effort * std::clamp(lacking, 1.15, 4.0), most);
      }
    }
  }

  void run(const Sequence& sequence, bool named) {
    if (sequence.shape == Shape::kAfterPass) time_alone(Work::kDrawing, 0);
    std::vector<Piece> pieces;
    for (size_t i = 0; i < kPieces; ++i) {
      pieces.push_back(piece_of(sequence.pieces[i], i));
      if (named) pieces.back().name = sequence.name_of(i);
    }
    bench_.run(pieces, sequence.shape, sequence.labelled);
  }

  // Each piece has its own, since the speed of a copy depends on where its buffer lies.
  void report_times_alone() {
    report(line::kLatency, bench_.run({}, Shape::kOneSubmit, false));
    for (const auto& [work, effort] : efforts_) {
      for (size_t i = 0; i < kPieces; ++i) {
        report(line::kAlone, static_cast<int>(work), i, time_alone(work, i));
      }
    }
  }

  void report_fragments() const {
    if (!efforts_.contains(Work::kDrawing)) return;
    report(line::kFragments,
           uint64_t{kTargetSide} * kTargetSide * piece_of(Work::kDrawing, 0).copies);
  }

 private:
  Piece piece_of(Work work, size_t index) const {
    const auto effort = static_cast<uint32_t>(efforts_.at(work));
    const uint32_t copies = (effort + kMostSteps - 1) / kMostSteps;
    return {work, index, effort / copies, copies * kUnits[index], "unnamed"};
  }

  int64_t time_alone(Work work, size_t index) {
    const Piece piece = piece_of(work, index);
    return bench_.run({&piece, 1}, Shape::kOneSubmit, false);
  }

  // It stops at a time below `short_ns`.
  int64_t best_time_of(std::span<const Piece> pieces, int repeats, int64_t short_ns = 0) {
    int64_t best_ns = INT64_MAX;
    for (int repeat = 0; repeat < repeats && best_ns >= short_ns; ++repeat) {
      best_ns = std::min(best_ns, bench_.run(pieces, Shape::kOneSubmit, false));
    }
    return best_ns;
  }

  Bench& bench_;
  std::map<Work, double> efforts_;  // Steps times copies, in a unit.
};

}  // namespace

void run_rounds(Bench& bench, std::span<const Sequence> sequences, int rounds) {
  Runner runner(bench, sequences);
  // Shaders compile and clocks rise during the first runs, so the work is sized again after them.
  runner.size_the_work();
  for (const Sequence& sequence : sequences) runner.run(sequence, false);
  runner.size_the_work();
  runner.report_fragments();

  const int64_t until_ns = now_ns() + kTimeForRoundsNs;
  for (int round = 0; round < rounds && now_ns() < until_ns; ++round) {
    runner.report_times_alone();
    for (const Sequence& sequence : sequences) {
      if (round == 0 || !sequence.is_counted()) runner.run(sequence, true);
    }
  }
}

}  // namespace framelens::selftest
