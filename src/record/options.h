// What the user can choose about a recording.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "overlay/settings.h"
#include "record/events/provider_filters.h"
#include "record/gpu/options.h"
#include "record/hooks/options.h"
#include "record/waves/options.h"

namespace framelens::record {

inline constexpr const char* kDefaultOutput = "capture.flens";

struct SampleOptions {
  bool wants_perf_events() const {
    return samples || switches || interrupts || softirqs || wakeups || switch_stacks;
  }

  bool samples = true;
  bool switches = true;
  // These three go with `samples`.
  bool waits = true;
  bool faults = true;
  bool file_io = true;
  // These need privilege. The last two also turn on `switches`, which they describe.
  bool interrupts = false;
  bool softirqs = false;
  bool wakeups = false;
  bool switch_stacks = false;
  int rate_hz = 1000;
  std::vector<std::string> debug_folders;
};

struct FlightOptions {
  // An overlay keeps some time even without --last.
  int64_t kept_ns() const { return last_ns.value_or(30'000'000'000); }

  std::optional<int64_t> last_ns;  // Without it, all goes to the output.
  std::optional<int64_t> slow_frame_ns;
  std::optional<int> most_saves;
  size_t memory_bytes = 0;
  bool saves_the_end = true;
};

struct Options {
  // Exactly one of these two.
  std::vector<std::string> command;
  int pid = 0;

  std::optional<std::string> output;
  std::optional<int64_t> duration_ns;
  bool keep_running = false;  // When the duration is over, leave a game that we started alone.
  bool wait_when_full = false;
  size_t ring_bytes = size_t{16} << 20;  // Rounded up to a power of two.
  std::vector<ProviderRule> providers{ProviderRule{}};
  FlightOptions flight;
  std::optional<overlay::Settings> overlay;  // It needs GPU timing, and a game that we start.
  GpuOptions gpu;
  HookOptions hooks;
  WaveOptions waves;
  SampleOptions sampling;
  std::function<void()> on_start;  // If set, it is called once the output is a capture.
};

}  // namespace framelens::record
