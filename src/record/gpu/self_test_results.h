// What the driver self-test has found out about one driver.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "capture/gpu_vocabulary.h"
#include "selftest/plan.h"

namespace framelens::record {

// By capture::GpuCheck.
inline constexpr std::array<std::string_view, capture::kGpuChecks> kCheckNames{
    "submits", "passes", "dispatches", "transfers", "mixed", "draws", "fragments"};

// The values of --gpu, by whether work is isolated.
inline constexpr std::array<std::string_view, 2> kModeNames{"passes", "isolated"};

enum class Verdict : uint8_t {
  kOpen,        // Not tested yet, or the machine was too noisy to tell.
  kUnmeasured,  // Captures hold no such numbers from this driver.
  kTruthful,
  kWrong,
};

struct Outcome {
  bool operator==(const Outcome&) const = default;

  Verdict verdict = Verdict::kOpen;
  // What was reported for each piece, in units of work. The truth is selftest::kUnits.
  std::array<double, selftest::kPieces> units{};
};

struct SelfTestResults {
  bool operator==(const SelfTestResults&) const = default;

  bool is_complete() const {
    return std::ranges::all_of(outcomes, [](const auto& of_mode) {
      return std::ranges::count(of_mode, Verdict::kOpen, &Outcome::verdict) == 0;
    });
  }

  std::array<std::array<Outcome, capture::kGpuChecks>, kModeNames.size()> outcomes;
};

}  // namespace framelens::record
