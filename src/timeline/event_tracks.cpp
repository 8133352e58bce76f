// Provider events, the regions that they make, and counters.
#include <set>

#include "analysis/event_keys.h"
#include "regions/matches.h"
#include "timeline/groups.h"

namespace framelens::timeline {
namespace {

void describe_event(const model::Capture& capture, const model::Event& event, Details& details) {
  const model::EventType& type = capture.events.types[event.type];
  details.add("Thread", analysis::thread_label(capture.threads[event.thread]));
  if (type.schema == nullptr) return;
  const auto decoded =
      events::decode_payload(*type.schema, capture.events.payload_of(event), type.pointer_bytes);
  details.add("Message", events::format_message(*type.schema, decoded));
  for (const events::Value& field : decoded.fields) details.add(field.name, events::text_of(field));
}

}  // namespace

Group events_group(const model::Capture& capture) {
  const model::Events& events = capture.events;
  const auto labels = std::make_shared<Labels>();
  for (const model::EventType& type : events.types) labels->push_back({std::string(type.name)});
  std::vector<std::vector<uint32_t>> by_provider(events.providers.size());
  for (uint32_t index = 0; index < events.all.size(); ++index)
    by_provider[events.types[events.all[index].type].provider].push_back(index);

  Group group{.id = "events", .name = "Events"};
  for (size_t provider = 0; provider < by_provider.size(); ++provider) {
    Track track{.id = std::to_string(provider),
                .name = std::string(events.providers[provider].name),
                .kind = Track::Kind::kInstants,
                .own_rows = std::vector<model::Lane>(1),
                .labels = labels};
    for (const uint32_t index : by_provider[provider]) {
      const model::Event& event = events.all[index];
      track.own_rows[0].add({{event.time_ns, event.time_ns},
                             static_cast<uint32_t>(track.label_of_site.size()),
                             true});
      track.label_of_site.push_back(event.type);
    }
    track.describe = [&capture, indexes = std::move(by_provider[provider])](const model::Span& span,
                                                                            Details& details) {
      describe_event(capture, capture.events.all[indexes[span.site]], details);
    };
    group.add(std::move(track));
  }
  return group;
}

Group regions_group(const analysis::Query& query) {
  const model::Capture& capture = query.capture;
  const auto matches = std::make_shared<const regions::Matches>(
      regions::match_regions(capture, query.request.definitions));
  std::map<uint32_t, std::vector<uint32_t>> by_region;
  for (uint32_t index = 0; index < matches->instances.size(); ++index)
    by_region[matches->instances[index].region].push_back(index);

  Group group{.id = std::string(kRegionsGroup), .name = "Regions"};
  LabelTable labels;
  for (auto& [region, indexes] : by_region) {
    const std::string& name = matches->definitions->all[region].label();
    Track track{
        .id = std::to_string(region), .name = name, .usual_rows = 4, .labels = labels.labels()};
    std::vector<model::Span> spans;
    for (const uint32_t index : indexes) {
      const regions::Instance& instance = matches->instances[index];
      spans.push_back({instance.time, static_cast<uint32_t>(spans.size()), true});
      track.label_of_site.push_back(
          labels.index_of(instance.name != regions::kNone ? matches->names[instance.name] : name));
    }
    track.pack(std::move(spans));
    track.describe = [&capture, matches, all = std::move(indexes)](const model::Span& span,
                                                                   Details& details) {
      const regions::Instance& instance = matches->instances[all[span.site]];
      details.add("Region", matches->definitions->all[instance.region].label());
      describe_event(capture, capture.events.all[instance.start_event], details);
    };
    group.add(std::move(track));
  }
  return group;
}

void add_counters(const analysis::Query& query, Group& group) {
  const std::vector<std::string>& plots = query.request.events.plots;
  std::vector<analysis::CounterSeries> all = analysis::counter_series(query);
  std::map<std::string_view, int> namesakes;
  for (const analysis::CounterSeries& series : all) ++namesakes[series.name];
  for (analysis::CounterSeries& series : all) {
    std::string name = series.name;
    if (const auto process = query.capture.processes.find(series.pid); namesakes[series.name] > 1) {
      name += fmt::format(
          " of {} ({})",
          process != query.capture.processes.end() ? process->second.name : "process", series.pid);
    }
    // The page shows the tracks of those plots only that it has asked for.
    const std::string plot = plots.empty() ? "" : fmt::format("plot={}/", plots[0]);
    group.add({.id = fmt::format("{}{}.{}", plot, series.pid, series.name),
               .name = std::move(name),
               .kind = Track::Kind::kCounter,
               .points = std::move(series.points)});
  }
}

std::vector<std::string> numeric_fields(const model::Capture& capture) {
  const model::Events& events = capture.events;
  std::vector<bool> seen(events.types.size());
  std::set<std::string> fields;
  for (const model::Event& event : events.all) {
    const model::EventType& type = events.types[event.type];
    if (seen[event.type] || type.schema == nullptr) continue;
    seen[event.type] = true;
    for (const std::string& path : analysis::FieldPath::matching(*type.schema, "*")) {
      const auto field = analysis::FieldPath::find(*type.schema, path, type.pointer_bytes);
      if (field && analysis::number_of(field->read(events.payload_of(event))))
        fields.insert(fmt::format("{}.{}", type.name, path));
    }
  }
  return {fields.begin(), fields.end()};
}

}  // namespace framelens::timeline
