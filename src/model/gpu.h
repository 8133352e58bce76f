// A capture's GPU work. `thread` members are indexes into Capture::threads, and `queue` members
// into Gpu::queues.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "capture/gpu_vocabulary.h"
#include "model/pipelines.h"
#include "model/time_range.h"

namespace framelens::model {

// Whether a time can be believed, and why not. The worst comes last.
enum class Trust : uint8_t {
  kTested,
  kImported,
  kUntested,
  kUntestedSoftware,   // Software drivers are known to defer their work.
  kUntestedIsolated,   // The same, though the work was isolated.
  kNeedsIsolation,     // The driver failed its self-test, but passes it with --gpu isolated.
  kIsolationUntested,  // It failed, and the test with --gpu isolated is still open.
  kNotBetweenDraws,    // It failed for timestamps inside a pass.
  kFailed,
  kSeenLate,  // A polled milestone.
  kMayBeIdle,
};

// Of one driver, in one mode, by GpuCheck. Nothing where it was not tested.
using SelfTest = std::array<std::optional<bool>, capture::kGpuChecks>;

struct GpuQueue {
  uint32_t pid = 0;
  std::string_view device;
  bool software = false;
  bool calibrated = true;
  bool timed = false;  // Some of its work has a time. A transfer queue's never has.
  capture::GpuApi api = capture::GpuApi::kVulkan;
  bool isolated = false;
  SelfTest test;  // In the mode of this recording.
  SelfTest isolated_test;
};

struct GpuSubmit {
  int64_t time_ns;
  uint32_t thread;
  uint32_t queue;
  std::optional<TimeRange> on_gpu;  // Nothing if its time never came back.
  Trust trust = Trust::kUntested;
};

// By GpuCount. Each is one more than the count, so that 0 is unknown.
using GpuCounts = std::array<uint64_t, capture::kGpuCounts>;

struct GpuSpan {
  bool has(uint32_t flag) const { return (flags & flag) != 0; }

  TimeRange time;
  int64_t submitted_ns;
  uint64_t submit;  // Its number within the process.
  uint32_t thread;  // The one that submitted it.
  uint32_t queue;
  capture::GpuKind kind;
  Trust trust;
  uint32_t flags;  // Of capture::gpu_flag.
  std::string_view name;
  std::string_view labels;  // The outermost first, each followed by capture::kLabelSeparator.
  GpuCounts counts;
  std::string_view pipelines;  // For capture::read_pipeline_uses().
};

struct GpuMilestone {
  int64_t issued_ns;  // When the game began the marker's frame.
  uint32_t thread;
  uint32_t queue;
  uint64_t frame;
  std::string_view name;
  uint32_t flags;  // Of capture::milestone_flag.
  Trust trust;
  int64_t since_start_ns;
  int64_t since_previous_ns;
  std::optional<int64_t> latency_ns;
  std::optional<int64_t> pixels;
};

struct Gpu {
  std::vector<GpuQueue> queues{GpuQueue{}};
  std::vector<GpuSubmit> submits;  // In order of time.
  std::vector<GpuSpan> spans;
  std::vector<GpuMilestone> milestones;  // In order of their frames' times.
  Pipelines pipelines;
};

}  // namespace framelens::model
