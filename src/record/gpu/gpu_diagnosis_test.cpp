#include "record/gpu/gpu_diagnosis.h"

#include <gmock/gmock.h>

namespace framelens::record {
namespace {

using capture::GpuCheck;
using testing::HasSubstr;
using testing::StartsWith;

struct DescribeSelfTest : testing::Test {
  void SetUp() override {
    for (auto& of_mode : report.results.outcomes) of_mode.fill({Verdict::kTruthful, {1, 4, 4, 1}});
  }
  void set(bool isolated, GpuCheck check, Verdict verdict) {
    report.results.outcomes[isolated][static_cast<size_t>(check)] = {verdict, {0, 8, 1.5, 0.5}};
  }
  Finding finding(size_t index) const { return describe_self_test("GPU", report).at(index); }

  SelfTestReport report;
};

TEST_F(DescribeSelfTest, AGoodDriverIsOk) {
  for (size_t i = 0; i < 3; ++i) EXPECT_EQ(finding(i).health, Health::kOk);
  EXPECT_THAT(finding(0).text, StartsWith("GPU passed the self-test"));
  EXPECT_THAT(finding(2).text, StartsWith("truthful: submits 1.0:4.0:4.0:1.0, passes"));
}

TEST_F(DescribeSelfTest, IsolationIsAdvisedOnlyWhereItHelps) {
  set(false, GpuCheck::kMixed, Verdict::kWrong);
  for (const bool isolated : {false, true}) {
    set(isolated, GpuCheck::kTransfers, Verdict::kWrong);
    set(isolated, GpuCheck::kDraws, Verdict::kWrong);
  }
  EXPECT_EQ(finding(0).health, Health::kLimited);
  EXPECT_THAT(finding(0).text,
              StartsWith("GPU: record with --gpu isolated to time mixed work; try another driver "
                         "to time transfers; inside a pass go by counts"));
  EXPECT_THAT(finding(1).text, HasSubstr("WRONG: transfers 0.0:8.0:1.5:0.5, mixed 0.0:8.0"));
}

TEST_F(DescribeSelfTest, AnOpenCheckIsNoPass) {
  set(false, GpuCheck::kPasses, Verdict::kWrong);
  set(true, GpuCheck::kPasses, Verdict::kOpen);
  EXPECT_EQ(finding(0).health, Health::kLimited);
  EXPECT_THAT(finding(0).text, StartsWith("GPU: noise left some checks open"));
  EXPECT_THAT(finding(2).text, HasSubstr("no result: passes"));
}

}  // namespace
}  // namespace framelens::record
