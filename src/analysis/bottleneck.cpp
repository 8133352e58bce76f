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
// Up to this share of the submits may lack a time, and of the time may be in doubt, unremarked.
constexpr double kNegligible = 0.03;

// All are shares of the frames' time.
struct Load {
  bool gpu_may_be_busier() const { return lacks_gpu_times || gpu_or_idle > kNegligible; }

  std::optional<double> gpu;
  double gpu_or_idle = 0;  // Besides that, in submits that may be mostly a wait for the game.
  bool lacks_gpu_times = false;
  GpuDoubts gpu_doubts;
  bool knows_threads = false;
  double frame_thread = 0;  // Running, or ready to.
  double frame_thread_ready = 0;
  double busiest = 0;
  uint32_t busiest_thread = 0;
  double any_thread = 0;
  double frame_thread_or_gpu = 0;
  bool knows_overlaps = false;  // Otherwise those two are sums.
};

uint32_t usual_thread(const Query& query, const FrameStats& stats) {
  std::map<uint32_t, size_t> counts;
  for (const size_t index : stats.indexes) ++counts[query.frames[index].thread];
  return std::max_element(counts.begin(), counts.end(),
                          [](const auto& a, const auto& b) { return a.second < b.second; })
      ->first;
}

// Returns when the GPU is known to have worked for the process.
std::vector<model::TimeRange> measure_gpu(const model::Capture& capture, model::TimeRange range,
                                          uint32_t pid, Load& load) {
  std::vector<model::TimeRange> busy;
  std::vector<model::TimeRange> busy_or_idle;
  double submits = 0;
  double missing = 0;
  for (const model::GpuSubmit& submit : capture.gpu.submits) {
    if (capture.threads[submit.thread].pid != pid || !capture.gpu.queues[submit.queue].timed) {
      continue;
    }
    if (submit.time_ns >= range.start_ns && submit.time_ns < range.end_ns) {
      ++submits;
      if (!submit.on_gpu) ++missing;
    }
    if (!submit.on_gpu) continue;
    busy_or_idle.push_back(submit.on_gpu->clipped_to(range));
    if (submit.trust == model::Trust::kMayBeIdle) continue;
    busy.push_back(busy_or_idle.back());
    load.gpu_doubts.add(submit.trust);
  }
  if (busy_or_idle.empty()) return {};
  load.gpu = share_of(model::covered_ns(busy), range.duration_ns());
  load.gpu_or_idle = share_of(model::covered_ns(busy_or_idle), range.duration_ns()) - *load.gpu;
  load.lacks_gpu_times = missing > kNegligible * submits;
  return busy;
}

void take_loads(const model::Capture& capture, uint32_t frame_thread, const ThreadLoads& loads,
                Load& load) {
  for (uint32_t index = 0; index < capture.threads.size(); ++index) {
    const auto found = loads.find(capture.threads[index].tid);
    if (found == loads.end()) continue;
    const double busy = found->second;
    if (busy > load.busiest) std::tie(load.busiest, load.busiest_thread) = std::pair(busy, index);
    if (index == frame_thread)
      std::tie(load.frame_thread, load.knows_threads) = std::pair(busy, true);
  }
  for (const auto& [tid, busy] : loads) load.any_thread += busy;
  load.frame_thread_or_gpu = load.frame_thread + load.gpu.value_or(0);
}

Load measure(const model::Capture& capture, model::TimeRange range, uint32_t frame_thread,
             const ThreadLoads& loads) {
  const uint32_t pid = capture.threads[frame_thread].pid;
  const auto share = [&](int64_t time_ns) { return share_of(time_ns, range.duration_ns()); };
  Load load;
  std::vector<model::TimeRange> gpu = measure_gpu(capture, range, pid, load);
  if (!has_switches(capture)) {
    take_loads(capture, frame_thread, loads, load);
    return load;
  }

  load.knows_threads = load.knows_overlaps = true;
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

std::string gpu_percent(const Load& load) {
  const double least = load.gpu.value_or(0);
  if (load.lacks_gpu_times) return "at least " + percent(least);
  if (!load.gpu_may_be_busier()) return percent(least);
  return fmt::format("{} to {}", percent(least), percent(least + load.gpu_or_idle));
}

Bottleneck verdict_of(const std::string& brief, std::string_view rest = {}) {
  return {brief, brief + std::string(rest)};
}

Bottleneck judge(const model::Capture& capture, const Load& load) {
  const double gpu = load.gpu.value_or(0);
  if (gpu >= kSaturated) return verdict_of("GPU-bound");
  if (!load.knows_threads) {
    if (load.gpu_may_be_busier())
      return verdict_of("unknown", ", with incomplete GPU times and no context switches");
    return load.gpu ? verdict_of("CPU-bound or waiting", " (context switches would tell which)")
                    : verdict_of("unknown", ", with neither GPU times nor context switches");
  }
  if (load.frame_thread >= kSaturated) return verdict_of("CPU-bound");
  if (load.knows_overlaps && load.frame_thread_or_gpu >= kSaturated) {
    return verdict_of(gpu > load.frame_thread ? "mostly GPU-bound" : "mostly CPU-bound",
                      ", with CPU and GPU taking turns");
  }
  if (load.busiest >= kSaturated)
    return verdict_of("CPU-bound", " on " + thread_label(capture.threads[load.busiest_thread]));
  if (!load.knows_overlaps && std::max(load.any_thread, load.frame_thread_or_gpu) >= kSaturated) {
    return verdict_of(gpu > load.frame_thread ? "GPU or waiting" : "CPU or waiting",
                      " (context switches would tell which)");
  }
  if (load.any_thread >= kSaturated) return verdict_of("CPU-bound", ", across threads");
  if (load.gpu_may_be_busier())
    return verdict_of("waiting",
                      " (vsync, a frame limiter, I/O or GPU work whose time is not known)");
  if (!load.gpu)
    return verdict_of("waiting", " (vsync, a frame limiter, I/O or unrecorded GPU work)");
  return {"waiting",
          "neither CPU- nor GPU-bound, but waiting (vsync, the display server, a limiter or I/O)"};
}

}  // namespace

std::string Bottleneck::sentence() const {
  return verdict + (evidence.empty() ? "" : ": " + join(evidence, ", "));
}

Bottleneck find_bottleneck(const Query& query, const FrameStats& stats, const ThreadLoads& loads) {
  const model::Capture& capture = query.capture;
  const Load load = measure(capture, stats.time, usual_thread(query, stats), loads);
  Bottleneck bottleneck = judge(capture, load);
  std::vector<std::string>& evidence = bottleneck.evidence;
  if (load.gpu) {
    evidence.push_back(fmt::format("GPU busy {}{}", gpu_percent(load),
                                   load.gpu_doubts.reliable() == false ? " (unreliable)" : ""));
    bottleneck.brief_evidence.push_back(
        fmt::format("GPU {}{}", gpu_percent(load), load.gpu_doubts.reliable() == false ? "?" : ""));
  }
  if (load.knows_threads) {
    bottleneck.brief_evidence.push_back("frame thread " + percent(load.frame_thread));
    evidence.push_back(fmt::format("frame thread busy {}", percent(load.frame_thread)));
    if (load.frame_thread_ready >= 0.1) {
      evidence.back() += fmt::format(" ({} waiting for a core)", percent(load.frame_thread_ready));
    }
  }
  return bottleneck;
}

}  // namespace framelens::analysis
