// Adds to a capture what the self-test says of each driver that the game used.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "capture/batch.h"
#include "capture/gpu_vocabulary.h"
#include "record/gpu/vulkan_environment.h"

namespace framelens::record {

// For the thread that drains the rings.
class DriverTrust {
 public:
  // How a self-test that is under way talks to the user.
  struct Console {
    std::function<void(const std::string& status)> show;
    std::function<bool()> interrupted;
  };

  explicit DriverTrust(capture::Batch& batch) : batch_(batch) {}

  // `variables` are those of the game's environment that chose the driver.
  void saw(std::string_view driver, capture::GpuApi api, Environment variables);

  // Tests the drivers that have no stored results. Call it when recording has stopped.
  void test_new_drivers(const Console& console);

 private:
  struct Driver {
    capture::GpuApi api;
    Environment variables;
  };

  capture::Batch& batch_;
  std::map<std::string, Driver> drivers_;
};

}  // namespace framelens::record
