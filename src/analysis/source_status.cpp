#include "analysis/source_status.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/code_owner.h"
#include "analysis/gpu_status.h"
#include "analysis/hook_status.h"
#include "analysis/sample_counts.h"
#include "analysis/thread_time.h"
#include "analysis/uninstrumented.h"
#include "analysis/wave_profile.h"
#include "base/text.h"

namespace framelens::analysis {
namespace {

using capture::LossReason;
using capture::SourceState;
namespace source = capture::source;

// Follows the number lost.
std::string_view explanation_of(LossReason reason) {
  switch (reason) {
    case LossReason::kRingFull:
      return "dropped for want of room in a ring: record with --on-full wait or a larger "
             "--ring-size";
    case LossReason::kKernelBufferFull:
      return "lost to a full kernel buffer: lower --sample-rate, or raise 'ulimit -l'";
    case LossReason::kRingDamaged:
      return "stretches of a ring held nonsense, so any record may be missing or wrong: look for a "
             "stray write in the game";
    case LossReason::kUnmatchedEnd:
      return "ended on a thread that had none open: zones begun before a fork, or moved by a fiber";
    case LossReason::kInterrupted:
      return "dropped in signal handlers that interrupted the SDK: keep it out of handlers";
    case LossReason::kNoRing:
      return "dropped since the game could not make a ring: raise its limits on open files, "
             "address space and file size (ulimit -n, -v, -f)";
    case LossReason::kNotMeasured:
      return "could not be measured";
    case LossReason::kRefused:
      return "refused for holding over 64 KiB, a null pointer for data, or a struct of the wrong "
             "size";
  }
  return "lost";
}

bool is_system_source(std::string_view name) {
  return name == source::kInterrupts || name == source::kSoftirqs || name == source::kWakeups ||
         name == source::kSwitchStacks;
}

void add_loss(SourceStatus& status, LossReason reason, uint64_t amount) {
  const auto count = static_cast<int64_t>(std::min<uint64_t>(amount, INT64_MAX / 1024));
  const bool is_loss = reason != LossReason::kUnmatchedEnd;
  if (is_loss) status.lost += count;
  const std::string_view explanation =
      reason == LossReason::kKernelBufferFull && is_system_source(status.name)
          ? "lost to a full kernel buffer: leave the recorder a free core, or raise 'ulimit -l'"
          : explanation_of(reason);
  (is_loss ? status.warnings : status.remarks)
      .push_back(fmt::format("{} {}", format_count(count), explanation));
}

SourceStatus basic_status(const model::Capture& capture, std::string_view name, size_t records,
                          std::string_view how_to_get) {
  SourceStatus status{.name = name, .records = static_cast<int64_t>(records)};
  const auto found = capture.sources.find(name);
  const model::Source stored = found != capture.sources.end() ? found->second : model::Source{};
  const bool troubled =
      stored.state == SourceState::kUnavailable || stored.state == SourceState::kPartial;
  for (const std::string_view detail : stored.details) {
    (troubled ? status.warnings : status.remarks).emplace_back(detail);
  }
  for (const auto& [reason, count] : stored.losses) add_loss(status, reason, count);

  if (records == 0 && stored.state == SourceState::kOff) {
    status.state = "off";
  } else if (records == 0 && stored.state == SourceState::kUnavailable) {
    status.state = "unavailable";
  } else if (!status.warnings.empty()) {
    status.state = "partial";
  } else {
    status.state = records > 0 ? "ok" : "empty";
    if (records == 0) status.remarks.emplace(status.remarks.begin(), how_to_get);
  }
  return status;
}

void warn(SourceStatus& status, std::string warning) {
  status.state = "partial";
  status.warnings.push_back(std::move(warning));
}

SourceStatus frames_status(const model::Capture& capture) {
  const auto& all = capture.frame_series;
  SourceStatus status = basic_status(capture, source::kFrames, all.empty() ? 0 : all[0].ends.size(),
                                     "no present, swap or FRAMELENS_FRAME() was seen");
  constexpr size_t kMostListed = 8;
  for (size_t i = 0; i < std::min(all.size(), kMostListed); ++i) {
    status.remarks.push_back((all.size() > 1 ? fmt::format("--series {}: ", i) : "") +
                             series_label(capture, all[i]));
  }
  if (all.size() > kMostListed)
    status.remarks.push_back(fmt::format("{} series in all", all.size()));
  return status;
}

SourceStatus zones_status(const model::Capture& capture) {
  SourceStatus status = basic_status(capture, source::kZones, capture.finished_spans,
                                     "add FRAMELENS_ZONE(\"name\") to the game to get zones");
  if (capture.unfinished_spans > 0) {
    status.remarks.push_back(
        fmt::format("{} still open when their thread or the recording ended, and not in the times",
                    format_count(capture.unfinished_spans)));
  }
  return status;
}

SourceStatus events_status(const model::Capture& capture) {
  const model::Events& events = capture.events;
  SourceStatus status = basic_status(capture, source::kEvents, events.count,
                                     events.providers.size() > 1
                                         ? "the providers wrote none that their filters let through"
                                         : "no provider was enabled; see framelens mc");
  std::set<std::string_view> undecoded;
  std::map<std::string_view, int64_t> unlisted;  // Kinds of event that a manifest lacks.
  for (const model::EventType& type : std::span(events.types).subspan(1)) {
    if (type.schema != nullptr) continue;
    const auto& provider = events.providers[type.provider];
    if (provider.schema) {
      ++unlisted[provider.name];
    } else {
      undecoded.insert(provider.name);
    }
  }
  for (const auto& [name, kinds] : unlisted) {
    warn(status, fmt::format("the manifest of {} lacks {}: give a later one", name,
                             count_of(kinds, "kind of its events", "kinds of its events")));
  }
  if (undecoded.empty()) return status;
  const bool is_one = undecoded.size() == 1;
  warn(status, fmt::format("{} {} events without a schema: add {} with 'framelens merge FILE "
                           "--manifest MANIFEST -o OUT'",
                           list_of(std::vector<std::string>(undecoded.begin(), undecoded.end()), 3),
                           is_one ? "has" : "have", is_one ? "its manifest" : "their manifests"));
  return status;
}

SourceStatus gpu_status(const model::Capture& capture) {
  SourceStatus status =
      basic_status(capture, source::kGpu, capture.gpu.spans.size() + capture.gpu.milestones.size(),
                   "no Vulkan or OpenGL work was submitted");
  describe_gpu_work(capture, status);
  return status;
}

// Context switches tell how much CPU time there was, and so how much of it the samples missed.
void check_coverage(const model::Capture& capture, SourceStatus& status) {
  const auto interval_ns = capture.sample_interval_ns();
  if (!interval_ns || !has_switches(capture) || status.state == "off") return;
  int64_t expected = 0;
  for (const model::Thread& thread : capture.threads) {
    expected += thread_time(capture, thread, model::TimeRange()).running_ns / 1000;
  }
  expected /= std::max(*interval_ns / 1000, 1);
  if (expected < 100 || share_of(status.records + status.lost, expected) >= 0.8) return;
  warn(status, fmt::format("they cover only {} of the CPU time; the rest is in system calls (see "
                           "framelens doctor) or in threads too short for --sample-rate",
                           format_share(share_of(status.records, expected))));
}

SourceStatus samples_status(const model::Capture& capture, const SelectedSamples& samples) {
  SourceStatus status = basic_status(capture, source::kSamples, samples.total,
                                     "no thread ran long enough to be sampled");
  check_coverage(capture, status);
  if (samples.total == 0) return status;
  if (share_of(samples.out_of_stack + samples.without_unwind_info, samples.total) > 0.05) {
    warn(status, describe_completeness(samples));
  } else {
    status.remarks.insert(status.remarks.begin(), describe_completeness(samples));
  }
  return status;
}

std::string_view how_to_name(const model::Capture& capture, std::string_view module) {
  if (capture.is_imported()) return "the imported file does not name them";
  if (module != capture::kJitModule) {
    return "record with its debug package, --debug-folder or DEBUGINFOD_URLS";
  }
  const bool software = std::any_of(capture.gpu.queues.begin(), capture.gpu.queues.end(),
                                    [](const model::GpuQueue& queue) { return queue.software; });
  return software ? "the software driver's shaders, or a JIT without /tmp/perf-PID.map"
                  : "have the JIT write /tmp/perf-PID.map";
}

SourceStatus symbols_status(const model::Capture& capture, const SelectedSamples& samples) {
  const model::Profile& profile = capture.profile;
  SourceStatus status{.name = kSymbolsSource, .state = samples.total > 0 ? "ok" : "empty"};
  status.records = std::count_if(profile.locations.begin(), profile.locations.end(),
                                 [](const model::Location& location) { return location.named; });
  std::map<std::string_view, int64_t> nameless;
  int64_t total = 0;
  for (const StackCount& stack : samples.stacks) {
    const model::Location& leaf = profile.leaf_of(stack.stack);
    const std::string_view module = file_name_of(profile.modules[leaf.module].path);
    const bool has_name =
        leaf.named && !is_nameless(profile.functions[leaf.frames.back().function]);
    if (module == capture::kKernelModule || has_name) continue;
    nameless[module] += stack.samples;
    total += stack.samples;
  }
  if (share_of(total, samples.total) < 0.05) return status;
  const std::string_view worst =
      std::max_element(nameless.begin(), nameless.end(), [](const auto& a, const auto& b) {
        return a.second < b.second;
      })->first;
  warn(status, fmt::format("{} of samples have no function name, most in {}: {}",
                           format_share(share_of(total, samples.total)), worst,
                           how_to_name(capture, worst)));
  return status;
}

// Each is chosen by the flag of its own name.
SourceStatus system_status(const model::Capture& capture, std::string_view name, size_t records) {
  if (capture.sources.contains(name))
    return basic_status(capture, name, records, "there were none");
  SourceStatus status{.name = name, .state = "off", .is_off_by_default = true};
  status.remarks.push_back(fmt::format("root can record them with --{}", name));
  const auto refused = [&](std::string_view other) {
    const auto found = capture.sources.find(other);
    return found != capture.sources.end() && found->second.state == SourceState::kUnavailable;
  };
  if (refused(source::kSwitches) || refused(source::kSamples)) {
    status.state = "unavailable";
    status.remarks.back() += ", where the kernel allows perf events";
  }
  return status;
}

// Not every kernel tells a sleeping thread's own events that it is being woken.
void check_wakers(const model::Capture& capture, SourceStatus& status) {
  if (!was_recorded(capture, source::kWakeups)) return;
  int64_t waits = 0;
  int64_t unexplained = 0;
  for (const model::Thread& thread : capture.threads) {
    Stretch before;
    for_each_stretch(capture, thread, [&](const Stretch& stretch) {
      if (before.state == Stretch::State::kBlocked && stretch.state != Stretch::State::kUnknown) {
        ++waits;
        unexplained += before.wakeup == nullptr ? 1 : 0;
      }
      before = stretch;
    });
  }
  if (unexplained == 0) return;
  warn(status, fmt::format("{} of {} ended with no wakeup seen, so the wait for a core after them "
                           "counts as blocked: this kernel may tell only of wakeups that happen "
                           "on a recorded thread, so record the waking process too",
                           format_count(unexplained), count_of(waits, "wait")));
}

void add_system_statuses(const model::Capture& capture, std::vector<SourceStatus>& statuses) {
  size_t interrupts = 0;
  size_t softirqs = 0;
  size_t wakeups = 0;
  size_t stacks = 0;
  for (const model::Thread& thread : capture.threads) {
    for (const model::Interrupt& interrupt : thread.system.interrupts) {
      ++(interrupt.kind == capture::InterruptKind::kSoftirq ? softirqs : interrupts);
    }
    wakeups += thread.system.wakeups.size();
    stacks += thread.system.switch_stacks.size();
  }
  statuses.push_back(system_status(capture, source::kWakeups, wakeups));
  check_wakers(capture, statuses.back());
  statuses.push_back(system_status(capture, source::kSwitchStacks, stacks));
  statuses.push_back(system_status(capture, source::kInterrupts, interrupts));
  statuses.push_back(system_status(capture, source::kSoftirqs, softirqs));
}

// They come with the samples, so a capture that lacks them need not say so again.
void add_hitch_statuses(const model::Capture& capture, std::vector<SourceStatus>& statuses) {
  std::map<std::string_view, size_t> records;
  for (const model::Thread& thread : capture.threads) {
    records[source::kWaits] += thread.system.waits.size();
    records[source::kFaults] += thread.system.faults.size();
    records[source::kFileIo] += thread.system.file_io.size();
  }
  for (const std::string_view name : {source::kWaits, source::kFaults, source::kFileIo}) {
    statuses.push_back(
        capture.sources.contains(name)
            ? basic_status(capture, name, records[name], "there was too little to record")
            : SourceStatus{.name = name, .state = "off", .is_off_by_default = true});
    if (capture.sources.contains(name)) continue;
    statuses.back().remarks.push_back(
        fmt::format("not recorded: this needs {}, and no --no-{}",
                    name == source::kFileIo   ? "samples, a game that 'record' starts"
                    : name == source::kFaults ? "samples"
                                              : "samples and context switches",
                    name));
  }
}

void add_process_status(const model::Capture& capture, std::vector<SourceStatus>& statuses) {
  std::set<std::string> names;
  for (const Uninstrumented& each : uninstrumented_programs(capture))
    names.insert(fmt::format("{} ({})", each.program, each.why));
  if (names.empty()) return;
  statuses.push_back({.name = "processes", .records = std::ssize(capture.processes)});
  warn(statuses.back(),
       fmt::format("{} {} not instrumented: frames, GPU times, file I/O and hooks need a 64-bit "
                   "program that is linked dynamically",
                   list_of(std::vector(names.begin(), names.end()), 3),
                   names.size() == 1 ? "was" : "were"));
}

}  // namespace

std::vector<SourceStatus> source_statuses(const model::Capture& capture) {
  size_t switches = 0;
  for (const model::Thread& thread : capture.threads) switches += thread.switches.size();
  const SelectedSamples samples = select_samples(capture.profile, {});
  std::vector<SourceStatus> statuses{
      frames_status(capture),
      zones_status(capture),
      basic_status(capture, source::kMarks, capture.marks.size(), "no FRAMELENS_MARK() was seen"),
      basic_status(capture, source::kCounters, capture.counters.size(),
                   "no FRAMELENS_COUNTER() was seen"),
      gpu_status(capture),
      samples_status(capture, samples),
      symbols_status(capture, samples),
      basic_status(capture, source::kSwitches, switches, "no thread left its core")};
  if (has_hooks(capture)) {
    statuses.push_back(basic_status(capture, source::kFunctions, capture.calls.count,
                                    "no hooked function was called: check the GLOB, and see the "
                                    "unhooked view"));
    describe_hooks(capture, statuses.back());
  }
  if (capture.sources.contains(source::kShaders)) {
    statuses.push_back(basic_status(capture, source::kShaders, capture.shader_profile.counts.size(),
                                    "no rewritten Vulkan shader ran: see the shaders view"));
    statuses.back().remarks.emplace_back(
        "the counters slow the shaders, and so frames and GPU times");
  }
  if (has_wave_samples(capture)) {
    statuses.push_back(basic_status(capture, source::kWaves, capture.waves.hits.size(),
                                    "no wave of the game's was seen"));
    describe_waves(capture, statuses.back());
  }
  add_hitch_statuses(capture, statuses);
  add_system_statuses(capture, statuses);
  statuses.push_back(events_status(capture));
  add_process_status(capture, statuses);
  for (SourceStatus& status : statuses) {
    // No advice on recording would help.
    if (!capture.is_imported() || status.records > 0 || !status.warnings.empty()) continue;
    status.state = "empty";
    status.remarks = {"the imported file has none"};
    if (const auto stored = capture.sources.find(status.name); stored != capture.sources.end())
      status.remarks.insert(status.remarks.end(), stored->second.details.begin(),
                            stored->second.details.end());
  }
  return statuses;
}

}  // namespace framelens::analysis
