#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "capture/reader.h"
#include "model/call_loader.h"
#include "model/capture.h"
#include "model/event_loader.h"
#include "model/frames.h"
#include "model/gpu_loader.h"
#include "model/profile_loader.h"
#include "model/shader_profile_loader.h"
#include "model/span_loader.h"
#include "model/system_loader.h"
#include "model/wave_loader.h"

namespace framelens::model {
namespace {

template <typename T>
void sort_by_time(std::vector<T>& items) {
  const auto earlier = [](const T& a, const T& b) { return a.time_ns < b.time_ns; };
  if (!std::is_sorted(items.begin(), items.end(), earlier)) {
    std::stable_sort(items.begin(), items.end(), earlier);
  }
}

uint64_t pair_key(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

class Loader {
 public:
  Loader(Capture& capture, bool keeps_events)
      : capture_(capture),
        spans_(capture),
        profile_(capture.profile, capture.strings),
        system_(capture, profile_),
        gpu_(capture.gpu, capture.strings),
        calls_(capture.calls, capture.strings, capture.has_spans),
        events_(capture, keeps_events),
        shaders_(capture.shader_profile, capture.strings),
        waves_(capture.waves, capture.strings) {}

  bool visit(const capture::Chunk& chunk) {
    if (chunk.type == capture::ChunkType::kSpans) return spans_.add_spans(chunk.columns);
    return calls_.keep_columns(chunk) &&
           capture::read_any_rows(chunk.type, chunk.columns,
                                  [this](const auto& row) { take(row); });
  }

  void finish() {
    const auto start_ns = parse_number<int64_t>(capture_.info_or_empty(capture::info::kStartNs));
    capture_.time.end_ns = std::max(latest_ns_, spans_.latest_ns());
    capture_.time.start_ns =
        std::clamp<int64_t>(start_ns.value_or(earliest_ns_), 0, capture_.time.end_ns);
    spans_.finish();
    profile_.finish();
    system_.finish();
    for (Thread& thread : capture_.threads) sort_by_time(thread.switches);
    for (const Thread& thread : capture_.threads) {
      if (thread.pid == 0) continue;
      std::string_view& name = capture_.processes[thread.pid].name;
      if (name.empty() && thread.pid == thread.tid) name = thread.name;
    }
    for (auto& [pid, process] : capture_.processes) std::ranges::sort(process.exec_ns);
    sort_by_time(capture_.marks);
    sort_by_time(capture_.counters);
    sort_by_time(capture_.events.all);
    gpu_.finish();
    for (auto& [key, series] : series_) {
      sort_by_time(series.ends);
      capture_.frame_series.push_back(std::move(series));
    }
    arrange_frame_series(capture_.frame_series, capture_.gpu);
  }

 private:
  template <typename Row>
  void take(const Row& row) {
    if constexpr (requires { row.time_ns; }) {
      earliest_ns_ = std::min(earliest_ns_, row.time_ns);
      latest_ns_ = std::max(latest_ns_, row.time_ns);
    }
    if constexpr (requires { spans_.add(row); }) {
      spans_.add(row);
    } else if constexpr (requires { profile_.add(row); }) {
      profile_.add(row);
    } else if constexpr (requires { gpu_.add(row); }) {
      gpu_.add(row);
    } else if constexpr (requires { calls_.add(row); }) {
      calls_.add(row);
    } else if constexpr (requires { events_.add(row); }) {
      events_.add(row);
    } else if constexpr (requires { shaders_.add(row); }) {
      shaders_.add(row);
    } else if constexpr (requires { waves_.add(row); }) {
      waves_.add(row);
    } else if constexpr (requires { system_.add(row, 0); }) {
      system_.add(row, thread_index(row.pid, row.tid));
    } else {
      add(row);
    }
  }

  std::string_view keep(std::string_view text) { return capture_.strings.keep(text); }

  uint32_t thread_index(uint32_t pid, uint32_t tid) {
    const auto [entry, is_new] = threads_.try_emplace(pair_key(pid, tid), capture_.threads.size());
    if (is_new) capture_.threads.push_back({.pid = pid, .tid = tid});
    return entry->second;
  }

  void add(const capture::SchemaRow& /*row*/) {}
  void add(const capture::MappingRow& row) { system_.add(row); }
  void add(const capture::EndRow& /*row*/) {}
  void add(const capture::InfoRow& row) { capture_.info[keep(row.key)] = keep(row.value); }

  void add(const capture::SourceRow& row) {
    Source& source = capture_.sources[keep(row.source)];
    source.state = row.state;
    if (!row.detail.empty() &&
        std::count(source.details.begin(), source.details.end(), row.detail) == 0) {
      source.details.push_back(keep(row.detail));
    }
  }

  void add(const capture::LossRow& row) {
    capture_.sources[keep(row.source)].losses[row.reason] += row.count;
  }

  void add(const capture::ProcessRow& row) {
    system_.add(row);
    Process& process = capture_.processes[row.pid];
    const bool hearsay = row.event == capture::ProcessEvent::kSeen && !process.name.empty();
    if (!row.name.empty() && !hearsay) process.name = keep(row.name);
    if (row.parent != 0) process.parent = row.parent;
    if (row.event == capture::ProcessEvent::kExec) process.exec_ns.push_back(row.time_ns);
    if (row.event == capture::ProcessEvent::kExit) {
      process.end_ns = row.time_ns;
    } else if (row.event != capture::ProcessEvent::kSeen && !process.start_ns) {
      process.start_ns = row.time_ns;
    }
  }

  void add(const capture::ThreadRow& row) {
    const uint32_t index = thread_index(row.pid, row.tid);
    Thread& thread = capture_.threads[index];
    thread.first_seen_ns = std::min(thread.first_seen_ns.value_or(row.time_ns), row.time_ns);
    if (row.event == capture::ThreadEvent::kExit) {
      thread.end_ns = row.time_ns;
      return;
    }
    // An id lives on when another thread execs, and may be given out again.
    if (thread.end_ns && *thread.end_ns < row.time_ns) thread.end_ns.reset();
    // Rings and perf events both carry names, so the file is not in order of time.
    int64_t& named_ns = named_ns_[index];
    const bool by_game = row.event == capture::ThreadEvent::kGameName;
    if (std::pair(by_game, row.time_ns) < std::pair(thread.named_by_game, named_ns)) return;
    thread.name = keep(row.name);
    thread.named_by_game = by_game;
    named_ns = row.time_ns;
  }

  void add(const capture::TrackRow& row) {
    spans_.add_track(row.id, thread_index(row.pid, row.tid));
  }
  void add(const capture::SampleRow& row) {
    const uint32_t index = thread_index(row.pid, row.tid);
    capture_.threads[index].sampled = true;
    profile_.add_sample(row, index);
  }

  void add(const capture::SwitchRow& row) {
    if (row.state > capture::ThreadState::kUnwatched) return;
    const uint32_t index = thread_index(row.pid, row.tid);
    Thread& thread = capture_.threads[index];
    if (row.state == capture::ThreadState::kUnwatched) {
      thread.system.unwatched_from_ns.push_back(row.time_ns);
    } else {
      thread.switches.push_back({row.time_ns, row.cpu, row.state});
    }
  }

  void add(const capture::FrameRow& row) {
    const FrameSeries empty{.pid = row.pid, .origin = row.origin, .window = row.window};
    series_.try_emplace({row.pid, row.origin, row.window}, empty)
        .first->second.ends.push_back({row.time_ns, row.sequence, thread_index(row.pid, row.tid)});
  }

  void add(const capture::MarkRow& row) {
    capture_.marks.push_back({row.time_ns, thread_index(row.pid, row.tid), keep(row.text)});
  }

  void add(const capture::CounterRow& row) {
    capture_.counters.push_back({row.time_ns, row.pid, keep(row.name), row.value});
  }

  void add(const capture::OverlayCostRow& row) {
    // No sum of them can overflow.
    const auto part = [](uint64_t value) {
      return static_cast<int64_t>(std::min(value, uint64_t{1} << 36));
    };
    capture_.overlay_costs.push_back({row.time_ns, part(row.duration_ns), part(row.frames),
                                      part(row.game_ns), part(row.gpu_frames), part(row.gpu_ns),
                                      part(row.recorder_ns)});
  }

  void add(const capture::EventRow& row) { events_.add(row, thread_index(row.pid, row.tid)); }
  void add(const capture::CallTrackRow& row) { calls_.add(row, thread_index(row.pid, row.tid)); }
  void add(const capture::GpuSubmitRow& row) { gpu_.add(row, thread_index(row.pid, row.tid)); }
  void add(const capture::GpuMilestoneRow& row) { gpu_.add(row, thread_index(row.pid, row.tid)); }

  Capture& capture_;
  SpanLoader spans_;
  ProfileLoader profile_;
  SystemLoader system_;
  GpuLoader gpu_;
  CallLoader calls_;
  EventLoader events_;
  ShaderProfileLoader shaders_;
  WaveLoader waves_;
  int64_t earliest_ns_ = INT64_MAX;
  int64_t latest_ns_ = 0;
  std::unordered_map<uint64_t, uint32_t> threads_;
  std::unordered_map<uint32_t, int64_t> named_ns_;
  std::map<std::tuple<uint32_t, capture::FrameOrigin, uint32_t>, FrameSeries> series_;
};

template <typename Read>
Result<Capture> load_with(const Read& read, Spans spans) {
  Capture capture;
  capture.has_spans = spans != Spans::kTotalsOnly;
  Loader loader(capture, spans == Spans::kWithEvents || spans == Spans::kEverything);
  capture::ChunkVisitor visitor{[&](const capture::Chunk& chunk) { return loader.visit(chunk); }};
  visitor.skipped.push_back(capture::ChunkType::kShaderCode);
  if (!capture.has_spans) visitor.skipped.push_back(capture::ChunkType::kSpans);
  if (spans != Spans::kWithCalls && spans != Spans::kEverything)
    visitor.skipped.push_back(capture::ChunkType::kCallSpans);
  auto condition = read(visitor);
  if (!condition) return condition.error();
  loader.finish();
  capture.problems = std::move(condition->problems);
  capture.file_bytes = condition->file_bytes;
  capture.closed = condition->closed;
  return capture;
}

}  // namespace

std::optional<int32_t> Capture::sample_interval_ns() const {
  const auto interval_ns = parse_number<int32_t>(info_or_empty(capture::info::kSampleIntervalNs));
  return interval_ns > 0 ? interval_ns : std::nullopt;
}

Result<Capture> load(const std::string& path, Spans spans) {
  return load_with(
      [&](const auto& visitor) { return capture::read_chunks_from_file(path, visitor); }, spans);
}

Result<Capture> load_bytes(std::string_view bytes) {
  return load_with(
      [&](const auto& visitor) { return capture::read_chunks("memory", bytes, visitor); },
      Spans::kLoad);
}

}  // namespace framelens::model
