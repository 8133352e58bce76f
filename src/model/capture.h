// A capture in memory. Times are nanoseconds on CLOCK_MONOTONIC, `thread` members are indexes into
// `threads`, and text is owned by `strings`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "capture/vocabulary.h"
#include "model/calls.h"
#include "model/events.h"
#include "model/gpu.h"
#include "model/profile.h"
#include "model/shader_profile.h"
#include "model/spans.h"
#include "model/strings.h"
#include "model/system.h"
#include "model/waves.h"

namespace framelens::model {

struct Process {
  std::optional<uint32_t> parent;
  std::string_view name;
  std::optional<int64_t> start_ns;
  std::optional<int64_t> end_ns;
  std::vector<int64_t> exec_ns;  // In order.
};

struct Switch {
  int64_t time_ns;
  uint32_t cpu;
  capture::ThreadState state;
};

struct Thread {
  uint32_t pid = 0;
  uint32_t tid = 0;
  std::string_view name;
  bool named_by_game = false;
  bool sampled = false;
  std::optional<int64_t> first_seen_ns;
  std::optional<int64_t> end_ns;
  std::vector<Switch> switches;  // In order of time.
  SystemEvents system;
};

struct FrameEnd {
  int64_t time_ns;
  uint64_t sequence;
  uint32_t thread;
};

// The frame marks of one process, or its presents to one window.
struct FrameSeries {
  uint32_t pid = 0;
  capture::FrameOrigin origin{};
  uint32_t window = 0;
  std::vector<FrameEnd> ends;      // In order of time.
  std::vector<size_t> after_loss;  // Indexes of the ends that follow lost ones.
};

struct Mark {
  int64_t time_ns;
  uint32_t thread;
  std::string_view text;
};

struct CounterValue {
  int64_t time_ns;
  uint32_t pid;
  std::string_view name;
  double value;
};

// Of the overlay, over some time. It is no part of the game's GPU work.
struct OverlayCost {
  int64_t time_ns = 0;  // At the end.
  int64_t duration_ns = 0;
  int64_t frames = 0;
  int64_t game_ns = 0;
  int64_t gpu_frames = 0;
  int64_t gpu_ns = 0;
  int64_t recorder_ns = 0;
};

struct Source {
  capture::SourceState state = capture::SourceState::kOn;
  std::vector<std::string_view> details;
  std::map<capture::LossReason, uint64_t> losses;
};

struct Capture {
  std::string_view info_or_empty(std::string_view key) const {
    const auto found = info.find(key);
    return found != info.end() ? found->second : std::string_view();
  }

  bool is_imported() const {
    return info_or_empty(capture::info::kOutcome).starts_with(capture::info::kImportedAs);
  }

  // The CPU time that a sample stands for.
  std::optional<int32_t> sample_interval_ns() const;

  Strings strings;
  std::vector<std::string> problems;  // What is wrong with the file.
  size_t file_bytes = 0;
  bool closed = true;  // Otherwise its recorder still runs, or never finished it.
  TimeRange time;
  std::map<std::string_view, std::string_view> info;
  std::map<std::string_view, Source> sources;

  std::map<uint32_t, Process> processes;
  std::vector<Thread> threads{Thread{}};
  std::vector<FrameSeries> frame_series;  // The game's main one first.
  std::vector<Site> sites{Site{.name = "[unknown]"}};
  std::vector<Track> tracks = std::vector<Track>(1);
  bool has_spans = true;
  int64_t finished_spans = 0;
  int64_t unfinished_spans = 0;
  std::vector<Mark> marks;               // In order of time.
  std::vector<CounterValue> counters;    // In order of time.
  std::vector<ModuleLoad> module_loads;  // In order of time.
  std::vector<OverlayCost> overlay_costs;
  Profile profile;
  Gpu gpu;
  Calls calls;
  Events events;
  ShaderProfile shader_profile;
  Waves waves;
};

enum class Spans {
  kLoad,
  kWithCalls,   // Also each hooked call.
  kWithEvents,  // Also each provider event.
  kEverything,  // Both of those.
  kTotalsOnly,  // Tracks stay empty, so that time and memory do not grow with the zones.
};

// Damage is no failure: it is listed in `problems`, and what is intact is loaded.
Result<Capture> load(const std::string& path, Spans spans = Spans::kLoad);
// The same for a file that is in memory.
Result<Capture> load_bytes(std::string_view bytes);

}  // namespace framelens::model
