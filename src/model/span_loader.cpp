#include "model/span_loader.h"

namespace framelens::model {

void SpanLoader::add(const capture::SiteRow& row) {
  Strings& strings = capture_.strings;
  site_ids_.append(
      row.id, capture_.sites,
      {strings.keep(row.name), strings.keep(row.function), strings.keep(row.file), row.line});
}

void SpanLoader::add(const capture::SiteTotalRow& row) {
  Site& site = capture_.sites[site_ids_[row.site]];
  site.stored_count += row.count;
  site.stored_self_ns += row.self_ns;
  if (!capture_.has_spans) capture_.finished_spans += static_cast<int64_t>(row.count);
}

void SpanLoader::add(const capture::TrackEndRow& row) {
  abandon_open_spans(track_ids_[row.track], row.time_ns);
}

void SpanLoader::add_track(uint32_t id, uint32_t thread) {
  track_ids_.append(id, capture_.tracks, {.thread = thread});
  states_.emplace_back();
}

bool SpanLoader::add_spans(std::span<const std::string_view> columns) {
  return capture::read_spans(columns, *this);
}

void SpanLoader::abandon_open_spans(size_t track, int64_t time_ns) {
  State& state = states_[track];
  if (state.open == 0) return;
  // The recorder notices a thread's death a little late; the kernel's record is exact.
  const auto died_ns = capture_.threads[capture_.tracks[track].thread].end_ns;
  state.last_ns = std::max(state.last_ns, std::min(time_ns, died_ns.value_or(time_ns)));
  capture_.unfinished_spans += state.open;
  while (state.open > 0) capture_.tracks[track].lanes[--state.open].close(state.last_ns, false);
}

void SpanLoader::run(const capture::SpanTrack& start) {
  size_t track = track_ids_[start.id];
  // A track whose definition is lost, or that runs backwards, continues as a new one.
  if (track == 0 || start.last_ns < states_[track].last_ns) {
    abandon_open_spans(track, 0);
    add_track(start.id, capture_.tracks[track].thread);
    track = states_.size() - 1;
  }
  state_ = &states_[track];
  lanes_ = &capture_.tracks[track].lanes;
  // After a lost chunk, the ends that follow need not belong to the spans that are open.
  if (start.last_ns != state_->last_ns || start.depth != state_->open_in_file) {
    abandon_open_spans(track, 0);
  }
  state_->last_ns = start.last_ns;
  state_->open_in_file = start.depth;
}

void SpanLoader::begin(uint32_t site, int64_t time_ns) {
  if (state_->open == lanes_->size()) lanes_->emplace_back();
  (*lanes_)[state_->open++].open(site_ids_[site], time_ns);
  ++state_->open_in_file;
  state_->last_ns = time_ns;
}

void SpanLoader::end(int64_t time_ns) {
  --state_->open_in_file;
  state_->last_ns = time_ns;
  if (state_->open == 0) return;
  (*lanes_)[--state_->open].close(time_ns, true);
  ++capture_.finished_spans;
}

int64_t SpanLoader::latest_ns() const {
  int64_t latest = 0;
  for (const State& state : states_) latest = std::max(latest, state.last_ns);
  return latest;
}

void SpanLoader::finish() {
  for (size_t track = 0; track < states_.size(); ++track) {
    abandon_open_spans(track, capture_.time.end_ns);
  }
}

}  // namespace framelens::model
