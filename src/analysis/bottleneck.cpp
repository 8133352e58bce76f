#include "analysis/bottleneck.h"

#include <algorithm>
#include <map>

#include "analysis/gpu_doubts.h"
#include "analysis/table.h"
#include "analysis/thread_time.h"
#include "base/text.h"

namespace framelens::analysis {
namespace {

// Whatever is busy for this share of the time sets the pace.
constexpr double kSaturated = 0.85;

// All are shares of the frames' time.
struct Load {
  std::optional<double> gpu;
  GpuDoubts gpu_doubts;
  double frame_thread = 0;  // Running, or ready to.
  double frame_thread_ready = 0;
  double busiest = 0;
  uint32_t busiest_thread = 0;
  double any_thread = 0;
  double frame_thread_or_gpu = 0;
};

uint32_t usual_thread(const Query& query, const FrameStats& stats) {
  std::map<uint32_t, size_t> counts;
  for (const size_t index : stats.indexes) ++counts[query.frames[index].thread];
  return std::max_element(counts.begin(), counts.end(),
                          [](const auto& a, const auto& b) { return a.second < b.second; })
      ->first;
}

Load measure(const model::Capture& capture, model::TimeRange range, uint32_t frame_thread) {
  const uint32_t pid = capture.threads[frame_thread].pid;
  const auto share = [&](int64_t time_ns) { return share_of(time_ns, range.duration_ns()); };
  Load load;
  std::vector<model::TimeRange> gpu;
  for (const model::GpuSubmit& submit : capture.gpu.submits) {
    if (submit.on_gpu && capture.threads[submit.thread].pid == pid) {
      gpu.push_back(submit.on_gpu->clipped_to(range));
      load.gpu_doubts.add(submit.trust);
    }
  }
  if (!gpu.empty()) load.gpu = share(model::covered_ns(gpu));

  std::vector<model::TimeRange> cpu;
  for (uint32_t index = 0; index < capture.threads.size(); ++index) {
    if (capture.threads[index].pid != pid) continue;
    const ThreadTime time = thread_time(capture, capture.threads[index], range);
    const double busy = share(time.running_ns + time.ready_ns);
    cpu.insert(cpu.end(), time.wanting_cpu.begin(), time.wanting_cpu.end());
    if (busy > load.busiest) std::tie(load.busiest, load.busiest_thread) = std::pair(busy, index);
    if (index != frame_thread) continue;
    load.frame_thread = busy;
    load.frame_thread_ready = share(time.ready_ns);
    gpu.insert(gpu.end(), time.wanting_cpu.begin(), time.wanting_cpu.end());
  }
  load.any_thread = share(model::covered_ns(std::move(cpu)));
  load.frame_thread_or_gpu = share(model::covered_ns(std::move(gpu)));
  return load;
}

std::string percent(double share) { return fmt::format("{:.0f}%", share * 100); }

std::string verdict(const model::Capture& capture, const Load& load) {
  const double gpu = load.gpu.value_or(0);
  if (gpu >= kSaturated) return "GPU-bound";
  if (!has_switches(capture)) {
    return load.gpu ? "CPU-bound or waiting (context switches would tell which)"
                    : "unknown, with neither GPU times nor context switches";
  }
  if (load.frame_thread >= kSaturated) return "CPU-bound";
  if (load.frame_thread_or_gpu >= kSaturated) {
    return fmt::format("mostly {}-bound, with CPU and GPU taking turns",
                       gpu > load.frame_thread ? "GPU" : "CPU");
  }
  if (load.busiest >= kSaturated) {
    return fmt::format("CPU-bound on {}", thread_label(capture.threads[load.busiest_thread]));
  }
  if (load.any_thread >= kSaturated) return "CPU-bound, across threads";
  return load.gpu ? "neither CPU- nor GPU-bound, but waiting (vsync, the display server, a limiter "
                    "or I/O)"
                  : "waiting (vsync, a frame limiter, I/O or unrecorded GPU work)";
}

}  // namespace

std::string describe_bottleneck(const Query& query, const FrameStats& stats) {
  const model::Capture& capture = query.capture;
  const Load load = measure(capture, stats.time, usual_thread(query, stats));
  std::vector<std::string> evidence;
  if (load.gpu) {
    evidence.push_back(fmt::format("GPU busy {}{}", percent(*load.gpu),
                                   load.gpu_doubts.reliable() == false ? " (unreliable)" : ""));
  }
  if (has_switches(capture)) {
    evidence.push_back(fmt::format("frame thread busy {}", percent(load.frame_thread)));
    if (load.frame_thread_ready >= 0.1) {
      evidence.back() += fmt::format(" ({} waiting for a core)", percent(load.frame_thread_ready));
    }
  }
  return verdict(capture, load) + (evidence.empty() ? "" : ": " + join(evidence, ", "));
}

}  // namespace framelens::analysis
