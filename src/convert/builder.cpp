#include "convert/builder.h"

#include "model/nester.h"

namespace framelens::convert {
namespace {

// Numbers the keys from 1, and calls `define(id)` for a new one.
template <typename Ids, typename Key, typename Define>
uint32_t intern(Ids& ids, const Key& key, const Define& define) {
  if (const auto known = ids.find(key); known != ids.end()) return known->second;
  const auto id = static_cast<uint32_t>(ids.size() + 1);
  ids.emplace(key, id);
  define(id);
  return id;
}

}  // namespace

void Builder::reach(int64_t time_ns) {
  time_ = {std::min(time_.start_ns, time_ns), std::max(time_.end_ns, time_ns)};
}

void Builder::name_process(uint32_t pid, std::string_view name) {
  if (!name.empty()) process_names_[pid] = name;
}

void Builder::name_thread(ThreadId thread, std::string_view name, int64_t alive_ns) {
  if (name.empty()) return;
  auto& known = thread_names_.try_emplace(thread, name, alive_ns).first->second;
  known = {std::string(name), std::min(known.second, alive_ns)};
}

void Builder::add_zone(ThreadId thread, std::string_view name, int64_t start_ns,
                       std::optional<int64_t> end_ns, uint64_t family) {
  const uint32_t site = intern(sites_, name, [&](uint32_t id) {
    add(capture::SiteRow{id, name});
    site_totals_.push_back({.site = id});
  });
  reach(start_ns);
  reach(end_ns.value_or(start_ns));
  ++counts_[capture::ChunkType::kSpans];
  zones_[thread].push_back(
      {{{start_ns, end_ns.value_or(INT64_MAX)}, site, end_ns.has_value()}, family});
}

uint32_t Builder::module(std::string_view path) {
  return intern(modules_, path, [&](uint32_t id) { add(capture::ModuleRow{id, path}); });
}

uint32_t Builder::location(uint32_t module, uint64_t address, std::vector<CodeName> names) {
  const auto key = std::tuple(module, address, std::move(names));
  return intern(locations_, key, [&](uint32_t location) {
    add(capture::LocationRow{location, module, address});
    for (uint32_t depth = 0; const CodeName& name : std::get<2>(key)) {
      const uint32_t function =
          intern(functions_, std::tuple(module, name.function, name.parameters), [&](uint32_t id) {
            add(capture::FunctionRow{id, module, name.function, name.parameters});
          });
      const auto define_file = [&](uint32_t id) { add(capture::FileRow{id, name.file}); };
      const uint32_t file = name.file.empty() ? 0 : intern(files_, name.file, define_file);
      add(capture::SymbolRow{location, depth++, function, file, name.line});
    }
  });
}

uint32_t Builder::stack(uint32_t caller, uint32_t location) {
  return intern(stacks_, uint64_t{caller} << 32 | location,
                [&](uint32_t id) { add(capture::StackRow{id, id - caller, location}); });
}

void Builder::warn(std::string_view source, const std::string& text) {
  states_[source] = capture::SourceState::kPartial;
  remark(source, text);
}

void Builder::remark(std::string_view source, const std::string& text) {
  add(capture::SourceRow{source, states_[source], text});
  notes_.push_back(text);
}

void Builder::write_zones(ThreadId thread, std::vector<Zone>& zones) {
  std::ranges::stable_sort(zones, {}, [](const Zone& zone) {
    return std::pair(zone.span.time.start_ns, -zone.span.time.end_ns);
  });
  std::vector<capture::SpanTrack> tracks;
  const auto write = [&](size_t index, uint64_t site, int64_t time_ns) {
    tracks.resize(std::max(tracks.size(), index + 1));
    capture::SpanTrack& track = tracks[index];
    if (track.id == 0) {
      track = {.id = ++tracks_, .last_ns = time_ns};
      add(capture::TrackRow{track.id, thread.pid, thread.tid});
    }
    const uint64_t delta = time_ns - track.last_ns;
    batch_.spans().add(track, {&site, 1}, {&delta, 1});
    batch_.flush_if_large();
    track = {track.id, site == capture::kSpanEnd ? track.depth - 1 : track.depth + 1, time_ns};
  };
  model::Nester nester([&](size_t track, const model::Span& span, const model::Span* parent) {
    if (!span.finished) return;
    write(track, capture::kSpanEnd, span.time.end_ns);
    ++site_totals_[span.site - 1].count;
    site_totals_[span.site - 1].self_ns += span.time.duration_ns();
    if (parent != nullptr && parent->finished)
      site_totals_[parent->site - 1].self_ns -= span.time.duration_ns();
  });
  for (const Zone& zone : zones)
    write(nester.begin(zone.span, zone.family), zone.span.site, zone.span.time.start_ns);
  nester.end_all();
  zones = {};
}

std::string Builder::describe() {
  using enum capture::ChunkType;
  std::vector<std::string> parts;
  for (const auto& [type, noun, plural] :
       std::initializer_list<std::tuple<capture::ChunkType, const char*, const char*>>{
           {kFrame, "frame", ""},
           {kSpans, "zone", ""},
           {kEvent, "event", ""},
           {kSample, "sample", ""},
           {kSwitch, "context switch", "context switches"},
           {kMark, "mark", ""},
           {kCounter, "counter value", ""}}) {
    if (counts_[type] > 0) parts.push_back(count_of(counts_[type], noun, plural));
  }
  return join(parts, ", ");
}

Result<Conversion> Builder::finish(const Input& input, const std::string& what) {
  for (auto& [thread, zones] : zones_) write_zones(thread, zones);
  for (const capture::SiteTotalRow& total : site_totals_) add(total);
  std::ranges::stable_sort(samples_, {}, &capture::SampleRow::time_ns);
  for (const capture::SampleRow& sample : samples_) add(sample);
  const std::string counts = describe();
  if (counts.empty()) {
    return input.error("it holds nothing that can be imported" +
                       (notes_.empty() ? "" : ": " + printable(join(notes_, "; "))));
  }
  // Views and merging tell a source that gave nothing from one that was not watched.
  namespace source = capture::source;
  using enum capture::ChunkType;
  for (const auto& [type, name] : {std::pair(kFrame, source::kFrames),
                                   {kSpans, source::kZones},
                                   {kMark, source::kMarks},
                                   {kCounter, source::kCounters},
                                   {kGpuSpan, source::kGpu},
                                   {kSample, source::kSamples},
                                   {kSwitch, source::kSwitches},
                                   {kEvent, source::kEvents}}) {
    if (counts_[type] > 0) add(capture::SourceRow{name, states_[name]});
  }
  for (const auto& [pid, name] : process_names_)
    add(capture::ProcessRow{time_.start_ns, pid, capture::ProcessEvent::kSeen, 0, name});
  for (const auto& [thread, known] : thread_names_) {
    add(capture::ThreadRow{std::clamp(known.second, time_.start_ns, time_.end_ns), thread.pid,
                           thread.tid, capture::ThreadEvent::kGameName, known.first});
  }
  const bool shows_events = counts_[capture::ChunkType::kEvent] > 0 && samples_.empty();
  return Conversion{
      {what.empty() ? counts : what, shows_events ? "events" : "summary", std::move(notes_)},
      time_.start_ns,
      time_.end_ns};
}

}  // namespace framelens::convert
