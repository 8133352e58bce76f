// Makes the tracks of each kind of data. Tracks refer to the capture, but not to the query.
#pragma once

#include "analysis/query.h"
#include "timeline/track.h"

namespace framelens::timeline {

inline constexpr std::string_view kCoresGroup = "cores";
inline constexpr std::string_view kRegionsGroup = "regions";
inline constexpr std::string_view kCountersGroup = "counters";

// The layers time the game's calls of the driver as zones, on tracks of their own.
bool is_of_driver_calls(const model::Capture& capture, const model::Track& zones);

std::string group_id(const model::Thread& thread);

// The thread that ends the frames comes first, then those with zones or calls, then the busiest.
std::vector<Group> thread_groups(const analysis::Query& query);
Group cores_group(const model::Capture& capture);
std::vector<Group> gpu_groups(const model::Capture& capture);
Group regions_group(const analysis::Query& query);
Group events_group(const model::Capture& capture);
// Those of the SDK, or the fields that the query plots.
void add_counters(const analysis::Query& query, Group& group);

// "EVENT.FIELD" for each field that can be plotted.
std::vector<std::string> numeric_fields(const model::Capture& capture);

// A thread's stacks over time: those of its samples, and those that it blocked in.
class StackTracks {
 public:
  explicit StackTracks(const model::Capture& capture);

  Track of_thread(uint32_t thread) const;

 private:
  const model::Capture& capture_;
  std::shared_ptr<Labels> labels_;  // Two for each function: running in it, and waiting in it.
  std::vector<std::vector<const model::Sample*>> samples_;  // By thread.
};

}  // namespace framelens::timeline
