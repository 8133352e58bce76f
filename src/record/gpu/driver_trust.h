// Adds to a capture what the self-test says of each driver that the game used.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "capture/batch.h"
#include "record/gpu/self_test.h"

namespace framelens::record {

// For the thread that drains the rings.
class DriverTrust {
 public:
  using Console = SelfTestConsole;

  explicit DriverTrust(capture::Batch& batch) : batch_(batch) {}

  // Adds the stored results at once, so that they outlive a recorder that is killed. `variables`
  // are those of the game's environment that chose the driver.
  void saw(std::string_view driver, capture::GpuApi api, Environment variables);

  // Tests the drivers that lack stored results. Call it when recording has stopped. What goes wrong
  // becomes a remark in the capture.
  void test_new_drivers(const Console& console);

 private:
  void add_results(std::string_view driver, const SelfTestResults& results);
  void remark(const std::string& text);

  capture::Batch& batch_;
  std::set<std::string, std::less<>> seen_;
  std::vector<Driver> untested_;
};

}  // namespace framelens::record
