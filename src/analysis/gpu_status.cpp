#include "analysis/gpu_status.h"

#include <algorithm>
#include <set>

#include "analysis/gpu_doubts.h"
#include "base/text.h"

namespace framelens::analysis {

namespace {

// A software driver flushes at each timestamp. What a hardware one spends is a guess.
constexpr int64_t kSoftwareTimestampsNs = 100'000;
constexpr int64_t kHardwareTimestampsNs = 3'000;

// Timing makes a crowd of tiny pieces take longer than they would have, and their submit with them.
void check_for_tiny_work(const model::Gpu& gpu, SourceStatus& status) {
  constexpr int64_t kCrowd = 50;  // In the average submit.
  int64_t tiny = 0;
  double tiny_ns = 0;
  double submits_ns = 0;
  for (const model::GpuSpan& span : gpu.spans) {
    const int64_t duration_ns = span.time.duration_ns();
    const bool software = gpu.queues[span.queue].software;
    if (span.kind == capture::GpuKind::kSubmit) {
      submits_ns += static_cast<double>(duration_ns);
    } else if (span.kind != capture::GpuKind::kLabel &&
               duration_ns < (software ? kSoftwareTimestampsNs : kHardwareTimestampsNs)) {
      ++tiny;
      tiny_ns += static_cast<double>(duration_ns);
    }
  }
  if (tiny < kCrowd * static_cast<int64_t>(gpu.submits.size()) || tiny_ns <= submits_ns / 10)
    return;
  status.state = "partial";
  status.warnings.push_back(fmt::format(
      "{} pieces of work are so short that their times are mostly the cost of timing them, which "
      "slows their submits too: go by their counts, and compare the game's speed with --gpu off",
      format_count(tiny)));
}

int64_t unmeasured_spans(const model::Capture& capture) {
  const auto source = capture.sources.find(capture::source::kGpu);
  if (source == capture.sources.end()) return 0;
  const auto loss = source->second.losses.find(capture::LossReason::kNotMeasured);
  if (loss == source->second.losses.end()) return 0;
  return static_cast<int64_t>(std::min<uint64_t>(loss->second, INT64_MAX));
}

}  // namespace

void describe_gpu_work(const model::Capture& capture, SourceStatus& status) {
  const model::Gpu& gpu = capture.gpu;
  const int64_t untimed = std::ranges::count_if(
      gpu.submits, [](const model::GpuSubmit& submit) { return !submit.on_gpu; });
  if (untimed > 0) {
    // A submit whose record was dropped has been counted already.
    const int64_t unmeasured = std::min(unmeasured_spans(capture), status.lost);
    status.lost = unmeasured + std::max(status.lost - unmeasured, untimed);
    status.state = "partial";
    // When the layer has a reason of its own, it has given it already.
    const bool explained = !status.warnings.empty();
    status.warnings.push_back(
        fmt::format("no time came back for {} of {}{}", format_count(untimed),
                    count_of(static_cast<int64_t>(gpu.submits.size()), "submit"),
                    explained ? "" : ", in flight when the game or the recording ended"));
  }

  check_for_tiny_work(gpu, status);

  std::set<std::string> devices;
  for (const model::GpuQueue& queue : gpu.queues) {
    if (queue.device.empty()) continue;
    const bool overcounts = queue.test[static_cast<size_t>(capture::GpuCheck::kFragments)] == false;
    devices.insert(
        fmt::format("{}{}{}{}", queue.device, queue.software ? ", a software driver" : "",
                    queue.calibrated ? "" : ", whose clock is placed by estimate",
                    overcounts ? ", which miscounts fragment_invocations (pixels are exact)" : ""));
  }
  status.remarks.insert(status.remarks.begin(), devices.begin(), devices.end());
  if (std::ranges::any_of(gpu.queues, [](const model::GpuQueue& queue) {
        return queue.timed && queue.api == capture::GpuApi::kGl;
      })) {
    status.remarks.emplace_back(
        "OpenGL times include any moments in which the driver waited for the game's next command");
  }
  if (is_isolated(gpu)) status.remarks.emplace_back(kIsolationNote);
}

}  // namespace framelens::analysis
