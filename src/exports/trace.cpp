#include "exports/trace.h"

#include <cmath>

#include "base/text.h"
#include "model/nester.h"
#include "timeline/groups.h"
#include "timeline/timeline.h"

namespace framelens::exports {
namespace {

using timeline::Track;

// In order of their starts, and of rows where those are equal.
template <typename Visit>
void merge_rows(std::span<const model::Lane> rows, model::TimeRange time, const Visit& visit) {
  using Next = std::tuple<int64_t, size_t, size_t>;  // A start, its row and its index there.
  std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
  const auto offer = [&](size_t row, size_t index) {
    if (index < rows[row].size() && rows[row][index].time.start_ns < time.end_ns)
      queue.emplace(rows[row][index].time.start_ns, row, index);
  };
  for (size_t row = 0; row < rows.size(); ++row) offer(row, rows[row].first_from(time.start_ns));
  while (!queue.empty()) {
    const auto [start_ns, row, index] = queue.top();
    queue.pop();
    visit(rows[row][index]);
    offer(row, index + 1);
  }
}

class TraceWalk {
 public:
  TraceWalk(const analysis::Query& query, TraceSink& sink) : query_(query), sink_(sink) {}

  std::string run() {
    const timeline::Timeline timeline(query_);
    for (const timeline::Group& group : timeline.groups()) {
      if (group.thread && !query_.selection.has_thread(*group.thread)) continue;
      if (group.id == timeline::kCoresGroup && query_.request.thread) continue;
      has_own_track_ = false;
      for (const auto& track : group.tracks) {
        track->kind == Track::Kind::kCounter ? walk_values(group, *track)
                                             : walk_spans(group, *track);
      }
    }
    return fmt::format("{} on {}", count_of(events_, "event"),
                       count_of(static_cast<int64_t>(tracks_), "track"));
  }

 private:
  uint64_t open(const timeline::Group& group, const Track& track) {
    const bool is_own =
        track.name == "Zones" && group.thread && !std::exchange(has_own_track_, true);
    sink_.track({++tracks_, group, group.thread ? &query_.capture.threads[*group.thread] : nullptr,
                 track.name, track.kind == Track::Kind::kCounter, is_own});
    return tracks_;
  }

  void walk_values(const timeline::Group& group, const Track& track) {
    uint64_t id = 0;
    for (const auto& [time_ns, value] : track.points) {
      if (!query_.selection.time.contains(time_ns) || !std::isfinite(value)) continue;
      if (id == 0) id = open(group, track);
      sink_.value(id, time_ns, value);
      ++events_;
    }
  }

  void walk_spans(const timeline::Group& group, const Track& track) {
    std::vector<uint64_t> ids;
    const auto id_of = [&](size_t index) {
      ids.resize(std::max(ids.size(), index + 1));
      return ids[index] != 0 ? ids[index] : ids[index] = open(group, track);
    };
    model::Nester nester([&](size_t index, const model::Span& span, const model::Span* /*parent*/) {
      if (span.finished) sink_.end(ids[index], span.time.end_ns);
    });
    const bool is_of_instants = track.kind == Track::Kind::kInstants;
    merge_rows(track.rows(), query_.selection.time, [&](model::Span span) {
      // A thread's spans are too many to describe each.
      timeline::Details details;
      if (track.describe && !group.thread) track.describe(span, details);
      const timeline::Label& label = track.label(span.site);
      ++events_;
      if (is_of_instants) return sink_.instant(id_of(0), span.time.start_ns, label, details);
      if (!span.finished) span.time.end_ns = INT64_MAX;
      sink_.begin(id_of(nester.begin(span)), span, label, details);
    });
    nester.end_all();
  }

  const analysis::Query& query_;
  TraceSink& sink_;
  uint64_t tracks_ = 0;
  int64_t events_ = 0;
  bool has_own_track_ = false;
};

}  // namespace

std::string walk_trace(const analysis::Query& query, TraceSink& sink) {
  return TraceWalk(query, sink).run();
}

}  // namespace framelens::exports
