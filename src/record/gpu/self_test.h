// Finds out which of a driver's timestamps are truthful, by recording known work on it.
#pragma once

#include <functional>
#include <string>

#include "record/gpu/driver.h"
#include "record/gpu/self_test_results.h"

namespace framelens::record {

// How a self-test that is under way talks to the user.
struct SelfTestConsole {
  std::function<void(const std::string& status)> show;
  std::function<bool()> interrupted;
};

struct SelfTestReport {
  SelfTestResults results;  // As far as it got.
  Status tested;            // Why it got no further. Noise is no failure: it leaves results open.
  Status stored;
  bool interrupted = false;
};

enum class Stored : uint8_t { kUse, kReplace };

struct SelfTestOptions {
  Stored stored;
  int64_t time_for_retries_ns;  // Until then, what noise has left open is tried again.
};

// Tests what the cache has no result for, and stores what it finds. It takes a few seconds.
SelfTestReport run_self_test(const Driver& driver, SelfTestOptions options,
                             const SelfTestConsole& console);

}  // namespace framelens::record
