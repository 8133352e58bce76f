#include "record/gpu/self_test_judge.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

namespace framelens::record {
namespace {

using selftest::kPieces;
using selftest::kUnits;
using testing::DoubleNear;
using testing::ElementsAre;
using Pieces = std::array<PieceTimes, kPieces>;
using Units = std::array<double, kPieces>;

constexpr double kUnitNs = 1e6;
constexpr Latency kLatency{50e3, 60e3};
constexpr Units kTruth{1, 4, 4, 1};

Pieces quiet(const Units& reported, size_t rounds = 16) {
  Pieces pieces;
  for (size_t i = 0; i < kPieces; ++i) {
    pieces[i] = {std::vector(rounds, reported[i] * kUnitNs),
                 std::vector(rounds, kUnits[i] * kUnitNs)};
  }
  return pieces;
}

Verdict verdict_of(const Pieces& pieces) { return judge_times(pieces, kLatency).verdict; }

// Four runs in five lose the CPU, on average for as long again as they take.
std::map<Verdict, int> verdicts_when_busy(const Units& reported, size_t rounds) {
  std::mt19937 random(1);
  std::exponential_distribution<double> delay;
  std::map<Verdict, int> verdicts;
  for (int trial = 0; trial < 1000; ++trial) {
    Pieces pieces = quiet(reported, rounds);
    for (PieceTimes& piece : pieces) {
      for (auto* times : {&piece.reported_ns, &piece.alone_ns}) {
        for (double& time_ns : *times) time_ns *= random() % 5 == 0 ? 1 : 1 + delay(random);
      }
    }
    ++verdicts[verdict_of(pieces)];
  }
  return verdicts;
}

TEST(JudgeTimes, GivesWhatWasReportedInUnitsOfWork) {
  const Outcome outcome = judge_times(quiet({1.1, 3.8, 4, 0.9}), kLatency);
  EXPECT_EQ(outcome.verdict, Verdict::kTruthful);
  EXPECT_THAT(outcome.units, ElementsAre(DoubleNear(1.1, 1e-9), DoubleNear(3.8, 1e-9),
                                         DoubleNear(4, 1e-9), DoubleNear(0.9, 1e-9)));
}

TEST(JudgeTimes, CatchesTimeThatMovesToANeighbour) {
  EXPECT_EQ(verdict_of(quiet({0, 7, 1, 0.3})), Verdict::kWrong);
  EXPECT_EQ(verdict_of(quiet({1, 4, 4, 0})), Verdict::kWrong);
  EXPECT_EQ(verdict_of(quiet({1, 5.4, 4, 1})), Verdict::kWrong);
}

TEST(JudgeTimes, CatchesAWrongClockRateThoughTheRatiosAreRight) {
  EXPECT_EQ(verdict_of(quiet({2, 8, 8, 2})), Verdict::kWrong);
  EXPECT_EQ(verdict_of(quiet({0.7, 2.8, 2.8, 0.7})), Verdict::kWrong);
}

TEST(JudgeTimes, CatchesADriverThatLiesNowAndThen) {
  Pieces pieces = quiet(kTruth, 16);
  pieces[1].reported_ns[5] = 0;
  EXPECT_EQ(verdict_of(pieces), Verdict::kOpen);
  pieces[1].reported_ns[9] = 0;
  EXPECT_EQ(verdict_of(pieces), Verdict::kWrong);
}

TEST(JudgeTimes, OneQuietMomentDecidesNothing) {
  Pieces pieces = quiet(kTruth);
  pieces[2].alone_ns[3] *= 0.6;
  EXPECT_NE(verdict_of(pieces), Verdict::kWrong);
}

TEST(JudgeTimes, WaitsThatWereAllSlowDoNotCondemn) {
  Pieces pieces = quiet(kTruth);
  for (double& time_ns : pieces[1].alone_ns) time_ns *= 3;
  pieces[1].floor_ns = 4.5 * kUnitNs;
  EXPECT_EQ(verdict_of(pieces), Verdict::kOpen);
  pieces[1].floor_ns = 7 * kUnitNs;
  EXPECT_EQ(verdict_of(pieces), Verdict::kWrong);
  EXPECT_EQ(judge_times(pieces, {50e3, 3 * kUnitNs}).verdict, Verdict::kOpen);
}

TEST(JudgeTimes, ABusyMachineDoesNotCondemnAGoodDriver) {
  for (const size_t rounds : {8, 16, 32}) {
    EXPECT_EQ(verdicts_when_busy(kTruth, rounds)[Verdict::kWrong], 0) << rounds;
  }
  EXPECT_GT(verdicts_when_busy(kTruth, 32)[Verdict::kTruthful], 950);
}

TEST(JudgeTimes, ABusyMachineDoesNotPassABadDriver) {
  for (const Units& lie : {Units{0.1, 7, 1, 2}, Units{2, 8, 8, 2}, Units{0.5, 2, 2, 0.5}}) {
    for (const size_t rounds : {8, 16, 32}) {
      EXPECT_EQ(verdicts_when_busy(lie, rounds)[Verdict::kTruthful], 0) << lie[0] << " " << rounds;
    }
    EXPECT_GT(verdicts_when_busy(lie, 48)[Verdict::kWrong], 950) << lie[0];
  }
}

TEST(JudgeTimes, LeavesThinEvidenceOpen) {
  EXPECT_EQ(verdict_of(quiet(kTruth, 3)), Verdict::kOpen);
  EXPECT_EQ(verdict_of(quiet({0, 0, 0, 10}, 3)), Verdict::kOpen);
  EXPECT_EQ(judge_times(quiet(kTruth), {2 * kUnitNs, 2 * kUnitNs}).verdict, Verdict::kOpen);
}

TEST(JudgeTimes, APieceWithoutTimesIsNotTakenForTruthful) {
  Pieces pieces = quiet(kTruth);
  pieces[0].reported_ns.clear();
  EXPECT_EQ(verdict_of(pieces), Verdict::kUnmeasured);
}

TEST(JudgeCounts, AllowsOnlyForTheCutOfAClippedTriangle) {
  EXPECT_EQ(judge_counts({{{1000}, {4000}, {4020}, {1000}}}, 1000).verdict, Verdict::kTruthful);
  const Outcome outcome = judge_counts({{{1000, 2000}, {4000}, {4000}, {1000}}}, 1000);
  EXPECT_EQ(outcome, (Outcome{Verdict::kWrong, {2, 4, 4, 1}}));
  EXPECT_EQ(judge_counts({}, 1000).verdict, Verdict::kUnmeasured);
}

TEST(Combine, OneLieIsEnoughAndTheTruthNeedsAll) {
  const Outcome close{Verdict::kTruthful, kTruth};
  const Outcome further{Verdict::kTruthful, {1, 4, 4, 1.1}};
  const Outcome wrong{Verdict::kWrong, {0, 8, 1, 1}};
  const Outcome unmeasured{Verdict::kUnmeasured};
  EXPECT_EQ(combine(std::array{close, further, unmeasured}), further);
  EXPECT_EQ(combine(std::array{close, Outcome{}, wrong}), wrong);
  EXPECT_EQ(combine(std::array{close, Outcome{}}), Outcome{});
  EXPECT_EQ(combine(std::array{unmeasured}), unmeasured);
}

}  // namespace
}  // namespace framelens::record
