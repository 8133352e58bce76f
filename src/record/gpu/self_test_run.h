// Records the self-test's program once, in a child `framelens record`, and judges the capture.
#pragma once

#include <set>
#include <string>

#include "model/capture.h"
#include "record/gpu/driver.h"
#include "record/gpu/self_test_process.h"
#include "record/gpu/self_test_results.h"

namespace framelens::record {

struct RunPlan {
  bool isolated = false;
  bool counts_draws = false;
  int rounds = 0;
  std::vector<selftest::Sequence> sequences;
};

class SelfTestRun {
 public:
  static Result<SelfTestRun> record(const Driver& driver, const RunPlan& plan,
                                    const SelfTestProcess::MayGoOn& may_go_on);

  const std::string& driver_key() const { return driver_key_; }
  const std::string& device() const { return device_; }

  // Whether its OpenGL went through Zink, and so through the Vulkan layer.
  bool ran_on_zink() const;

  // Fails unless the layer or the preload timed some of the program's work.
  Status check_timed() const;

  Outcome judge(const selftest::Sequence& sequence) const;

 private:
  Status read_lines(std::string_view output);
  std::vector<const model::GpuSpan*> spans_of(const selftest::Sequence& sequence,
                                              size_t piece) const;
  double floor_of(selftest::Work work, size_t piece) const;
  bool is_of_driver(const model::GpuSpan& span) const;

  bool is_gl_ = false;
  model::Capture capture_;
  std::string driver_key_;
  std::string device_;
  bool done_ = false;
  std::set<selftest::Work> lacking_;
  std::vector<double> latencies_ns_;  // The least first.
  double fragments_in_a_unit_ = 0;
  std::map<std::pair<selftest::Work, size_t>, std::vector<double>> alone_ns_;  // By piece too.
};

}  // namespace framelens::record
