// Keeps the self-test's results, in one small text file for each driver.
#pragma once

#include <string>

#include "base/file.h"
#include "record/gpu/self_test_results.h"
#include "record/gpu/vulkan_environment.h"

namespace framelens::record {

class TrustCache {
 public:
  // The folder is $XDG_CACHE_HOME/framelens or ~/.cache/framelens. There may be neither.
  explicit TrustCache(const Environment& environment);

  // A file that is missing, damaged or from another method of testing has no results.
  SelfTestResults load(std::string_view driver) const;
  Status store(std::string_view driver, const SelfTestResults& results) const;

  // Self-tests that run at once disturb each other. Returns nothing while another process holds
  // the lock, and an empty descriptor if the folder cannot have one.
  std::optional<UniqueFd> try_lock() const;

  std::string path_of(std::string_view driver) const;

 private:
  std::string folder_;
};

}  // namespace framelens::record
