// What `framelens doctor` says about each GPU driver.
#pragma once

#include <vector>

#include "record/diagnosis.h"
#include "record/gpu/self_test.h"

namespace framelens::record {

// Needs this process to have one thread.
std::vector<Finding> diagnose_gpus(Stored stored, const SelfTestConsole& console);

// One finding that sums a driver up, and one with the ratios for each mode.
std::vector<Finding> describe_self_test(const std::string& device, const SelfTestReport& report);

}  // namespace framelens::record
