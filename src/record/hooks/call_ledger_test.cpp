#include "record/hooks/call_ledger.h"

#include <gtest/gtest.h>

#include "capture/test_capture.h"
#include "model/capture.h"

namespace framelens::record {
namespace {

constexpr uint32_t kFunction = 1;
constexpr int64_t kCostNs = 50;
constexpr int64_t kLongNs = 2'000'000;

class CallLedgerTest : public testing::Test {
 protected:
  void call(int64_t duration_ns, int count = 1) {
    for (int i = 0; i < count; ++i) {
      const int64_t start = ledger_.begin(kFunction, 0, capture::CallStart::kCall);
      ledger_.advance(ledger_.last_ns() + duration_ns, kFunction);
      ledger_.end(kFunction, start);
    }
  }
  void end_period() {
    ledger_.write_period(period_ns_, ledger_.last_ns());
    period_ns_ = ledger_.last_ns();
  }
  // The function calls no other, so its total, self and summed times are the same.
  void expect_net_ns(uint64_t expected) {
    end_period();
    file_.add(capture::HookModuleRow{.id = 1}, capture::CallTrackRow{.id = 1},
              capture::HookFunctionRow{.id = kFunction, .hook_module = 1});
    model::CallTotal sum{};
    model::load(file_.close(period_ns_))->calls.for_each_total([&](auto& row) { sum.add(row); });
    EXPECT_EQ(sum.total_ns - sum.total_cost_ns, expected);
    EXPECT_EQ(sum.self_ns - sum.self_cost_ns, expected);
    EXPECT_EQ(sum.sum_ns, expected);
    EXPECT_EQ(sum.max_ns, kLongNs);
  }

 private:
  capture::TestCapture file_;
  CallLedger ledger_{file_.batch, 1, {.inside = kCostNs << kFineBits}, false, 0};
  int64_t period_ns_ = 0;
};

TEST_F(CallLedgerTest, ErrorsOfACoarseClockCancelOut) {
  call(kLongNs + kCostNs);
  call(0, 1000);
  call(2 * kCostNs + 3, 1000);
  expect_net_ns(kLongNs + 3000);
}

TEST_F(CallLedgerTest, TooHighACostLeavesTheLongestCall) {
  call(kLongNs + kCostNs);
  call(kCostNs / 2, 100'000);
  expect_net_ns(kLongNs);
}

TEST_F(CallLedgerTest, TooHighACostTakesNothingFromOtherPeriods) {
  call(kLongNs + kCostNs, 2);
  end_period();
  call(kCostNs / 2, 100'000);
  expect_net_ns(2 * kLongNs);
}

}  // namespace
}  // namespace framelens::record
