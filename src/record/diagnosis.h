// Finds out, by trying, what a recording can have on this machine.
#pragma once

#include <string>
#include <vector>

namespace framelens::record {

enum class Health { kOk, kLimited, kMissing };

struct Finding {
  std::string topic;
  Health health;
  std::string text;  // With the remedy, unless all is well.
};

// Needs this process to have one thread. `retest` sets the stored self-tests of GPU drivers aside.
std::vector<Finding> diagnose(bool retest);

}  // namespace framelens::record
