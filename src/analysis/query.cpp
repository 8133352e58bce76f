#include "analysis/query.h"

#include <fnmatch.h>

#include <algorithm>

#include "analysis/region_selection.h"
#include "base/text.h"

namespace framelens::analysis {
namespace {

Result<std::vector<bool>> match_threads(const model::Capture& capture, const std::string& pattern) {
  std::vector<bool> matches;
  matches.reserve(capture.threads.size());
  for (const model::Thread& thread : capture.threads) {
    matches.push_back(thread.tid != 0 &&
                      (parse_number<uint32_t>(pattern) == thread.tid || thread.name == pattern ||
                       fnmatch(pattern.c_str(), std::string(thread.name).c_str(), 0) == 0));
  }
  if (std::count(matches.begin(), matches.end(), true) == 0) {
    return fail("no thread matches '{}'. The threads view lists them.", printable(pattern));
  }
  return matches;
}

}  // namespace

Result<Query> Query::resolve(const model::Capture& capture, const Request& request) {
  Query query{.capture = capture, .request = request};
  if (request.series < capture.frame_series.size()) {
    query.frames = model::frames_of(capture, capture.frame_series[request.series]);
  } else if (request.series > 0) {
    return fail("there is no frame series {}: the capture has {}, counted from 0.", request.series,
                capture.frame_series.size());
  }

  model::TimeRange& time = query.selection.time;
  if (request.frames) {
    const auto [first, last] = *request.frames;
    if (query.frames.empty())
      return fail("the capture has no frames. Select with --from and --to.");
    if (last >= query.frames.size()) {
      return fail("there is no frame {}: the capture has frames 0 to {}.", last,
                  query.frames.size() - 1);
    }
    time = {query.frames[first].time.start_ns, query.frames[last].time.end_ns};
  }
  if (request.from_ns > capture.time.duration_ns()) {
    return fail("--from is after the capture's end, at {}.",
                format_duration(capture.time.duration_ns()));
  }
  if (request.from_ns)
    time = time.clipped_to({.start_ns = capture.time.start_ns + *request.from_ns});
  if (request.to_ns) time = time.clipped_to({.end_ns = capture.time.start_ns + *request.to_ns});

  if (request.thread) {
    auto matches = match_threads(capture, *request.thread);
    if (!matches) return matches.error();
    query.selection.threads = std::move(*matches);
  }
  if (!request.regions.empty()) {
    if (const Status status = select_regions(query); !status) return status.error();
  }
  return query;
}

bool Query::selects(const model::Frame& frame) const { return selection.meets(frame.time); }

std::string thread_label(const model::Thread& thread) {
  if (thread.name.empty()) return fmt::format("thread {}", thread.tid);
  return fmt::format("{} ({})", thread.name, thread.tid);
}

std::string series_label(const model::Capture& capture, const model::FrameSeries& series) {
  const auto count = static_cast<int64_t>(series.ends.size());
  const auto process = capture.processes.find(series.pid);
  std::string_view noun = "present";
  if (series.origin == capture::FrameOrigin::kSdk) noun = "frame mark";
  if (series.origin == capture::FrameOrigin::kGlSwap) noun = "swap";
  if (series.origin == capture::FrameOrigin::kImported) noun = "frame end";
  return fmt::format("{} of {} ({}){}", count_of(count, noun),
                     process != capture.processes.end() ? process->second.name : "process",
                     series.pid,
                     series.window > 0 ? fmt::format(", window {}", series.window) : "");
}

}  // namespace framelens::analysis
