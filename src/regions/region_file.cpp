#include "regions/region_file.h"

#include <cmath>
#include <filesystem>
#include <set>

#include "base/text.h"
#include "regions/element.h"
#include "regions/link.h"

namespace framelens::regions {
namespace {

Condition read_condition(Element& element) {
  using enum Condition::Relation;
  Condition condition{.field = element.required_text("FieldName")};
  const std::optional<std::string> value = element.text("FieldValue");
  if (!value) element.reject("<PayloadIdentifier> needs the attribute FieldValue");
  condition.value = value.value_or("");
  condition.relation = element
                           .choice<Condition::Relation>("FieldValueRelationship",
                                                        {{"IsEqual", kEqual},
                                                         {"Equal", kEqual},
                                                         {"IsNotEqual", kNotEqual},
                                                         {"NotEqual", kNotEqual},
                                                         {"Contains", kContains},
                                                         {"DoesNotContain", kDoesNotContain},
                                                         {"RegEx", kRegEx}})
                           .value_or(kEqual);
  if (condition.relation == kRegEx) condition.pattern = element.pattern("FieldValue");
  return condition;
}

std::vector<Condition> read_conditions(Element& parent) {
  std::vector<Condition> conditions;
  parent.each("PayloadIdentifier",
              [&](Element& child) { conditions.push_back(read_condition(child)); });
  return conditions;
}

// Nothing if it names no provider. `conditions` are those that stand beside the element.
std::optional<EventChoice> read_event(Element& element, std::vector<Condition> conditions) {
  const std::string_view attribute = element.text("ProviderId") ? "ProviderId" : "Provider";
  const std::string provider(trimmed(element.text(attribute).value_or("")));
  if (provider.empty()) return std::nullopt;
  EventChoice choice;
  const bool looks_like_guid =
      provider.starts_with('{') ||
      (provider.size() > 30 && provider.find_first_not_of("0123456789abcdefABCDEF-}") > 30);
  if (looks_like_guid) {
    choice.provider = element.required_guid(attribute);
  } else {
    choice.provider_name = provider;
  }
  choice.id = element.number("Id", UINT16_MAX);
  choice.version = element.number("Version", UINT8_MAX);
  choice.opcode = element.number("Opcode", UINT8_MAX);
  choice.task = element.number("Task", UINT16_MAX);
  choice.name = element.text("Name").value_or("");
  for (Condition& inner : read_conditions(element)) conditions.push_back(std::move(inner));
  choice.conditions = std::move(conditions);
  return choice;
}

std::optional<EventChoice> read_required_event(Element& element,
                                               const std::vector<Condition>& conditions) {
  std::optional<EventChoice> choice = read_event(element, conditions);
  if (!choice) element.reject("<Event> needs the attribute Provider");
  return choice;
}

RegionReference read_reference(Element& element) {
  return {element.required_guid("RegionGuid"), element.place()};
}

std::optional<End> read_end(Element& element, std::string_view name) {
  return element.choice<End>(name, {{"Start", End::kStart}, {"Stop", End::kStop}});
}

Endpoint read_duration(Element& element, const std::vector<Condition>& conditions) {
  Endpoint endpoint{.event = read_event(element, conditions),
                    .duration_field = element.required_text("Duration")};
  const std::optional<std::string> given = element.text("Multiplier");
  if (!given) element.warn("<Duration> has no Multiplier, so its field is taken for nanoseconds");
  endpoint.multiplier = parse_real(trimmed(given.value_or("1"))).value_or(0);
  if (!std::isfinite(endpoint.multiplier) || endpoint.multiplier <= 0) {
    element.reject_value("Multiplier", "give the nanoseconds in the field's unit, such as 1000000");
  }
  return endpoint;
}

void read_endpoints(Element& element, End end, std::vector<Endpoint>& endpoints) {
  const size_t first = endpoints.size();
  const std::vector<Condition> conditions = read_conditions(element);
  element.each("Event", [&](Element& child) {
    endpoints.push_back({.event = read_required_event(child, conditions),
                         .ignores_repetition = child.flag("IgnoreRepetition")});
  });
  element.each("Duration",
               [&](Element& child) { endpoints.push_back(read_duration(child, conditions)); });
  element.each("Region", [&](Element& child) {
    const End usual = end == End::kStart ? End::kStop : End::kStart;
    endpoints.push_back({.region = read_reference(child),
                         .region_end = read_end(child, "Endpoint").value_or(usual)});
  });
  const std::span added = std::span(endpoints).subspan(first);
  if (added.empty()) {
    element.reject(
        fmt::format("<{}> needs an <Event>, a <Duration> or a <Region>", element.xml().name));
  } else if (!conditions.empty() &&
             std::ranges::none_of(added, [](const Endpoint& e) { return e.event.has_value(); })) {
    element.warn("a <PayloadIdentifier> with no event beside it is ignored");
  }
}

void read_criteria(Element& element, Criteria& criteria) {
  criteria.process |= element.flag("PID");
  criteria.thread |= element.flag("TID");
  criteria.activity |= element.flag("AID");
  element.each("Payload", [&](Element& child) {
    const KeyField own{child.required_text("FieldName"), child.pattern("FieldValueRegEx")};
    const std::optional<std::string> target = child.text("TargetFieldName");
    const std::optional<Pattern> pattern = child.pattern("TargetFieldValueRegEx");
    criteria.fields.push_back(
        {own, {target.value_or(own.name), target || pattern ? pattern : own.pattern}});
  });
}

void read_match(Element& element, Definition& region) {
  element.each("Event", [&](Element& child) { read_criteria(child, region.pairings[0]); });
  element.each("Parent", [&](Element& child) { read_criteria(child, region.with_parent); });
  element.each("SelfNest", [&](Element& child) {
    read_criteria(child, region.self_nest ? *region.self_nest : region.self_nest.emplace());
  });
}

std::optional<Filter> read_filter_type(Element& element) {
  using enum Filter::Scope;
  return element.choice<Filter>("Type", {{"In", {true, kAll}},
                                         {"InPost", {true, kAfterLast}},
                                         {"InPrev", {true, kBeforeFirst}},
                                         {"Out", {false, kAll}},
                                         {"OutPost", {false, kAfterLast}},
                                         {"OutPrev", {false, kBeforeFirst}}});
}

void read_filter(Element& element, std::vector<Filter>& filters) {
  const size_t first = filters.size();
  const std::optional<Filter> common = read_filter_type(element);
  const std::vector<Condition> conditions = read_conditions(element);
  const auto add = [&](Element& trigger) -> Filter& {
    const std::optional<Filter> own = read_filter_type(trigger);
    if (!own && !common) {
      trigger.reject(
          "a filter needs the attribute Type: In, InPost, InPrev, Out, OutPost or OutPrev");
    }
    return filters.emplace_back(own.value_or(common.value_or(Filter{})));
  };
  if (element.text("RegionGuid")) add(element).region = read_reference(element);
  element.each("Region", [&](Element& child) { add(child).region = read_reference(child); });
  element.each("Event",
               [&](Element& child) { add(child).event = read_required_event(child, conditions); });
  if (filters.size() == first) element.reject("<Filter> needs an <Event> or a <Region>");
}

void read_naming(Element& element, std::vector<Naming>& namings) {
  using enum Naming::Lookup;
  element.each("PayloadBased", [&](Element& child) {
    // Devices and classes are named by a Windows machine's registry, which no capture has.
    const auto lookup = child.choice<Naming::Lookup>(
        "Type", {{"Device", kAsItIs}, {"GUID", kGuid}, {"CLSID", kAsItIs}, {"PID", kProcess}});
    namings.push_back({.field = child.required_text("NameField"),
                       .end = read_end(child, "InstanceEndpoint"),
                       .lookup = lookup.value_or(kAsItIs)});
  });
  element.each("RegionBased", [&](Element& child) {
    child.choice<bool>("Relation", {{"IsPresent", true}});
    namings.push_back({.region = read_reference(child),
                       .if_present = child.text("IfRelationTrue").value_or(""),
                       .if_absent = child.text("IfRelationFalse").value_or("")});
  });
}

void read_metadata(const events::XmlElement& xml, const std::string& prefix, Definition& region) {
  for (const events::XmlElement& child : xml.children) {
    if (child.children.empty() || !child.text.empty()) {
      region.metadata.emplace_back(prefix + child.name, child.text);
    }
    read_metadata(child, prefix + child.name + ".", region);
  }
}

// A Duration that names an event is a whole region by itself.
void complete_ends(Element& element, Definition& region) {
  const auto has_duration = [](const std::vector<Endpoint>& endpoints) {
    return std::ranges::any_of(endpoints, &Endpoint::is_duration);
  };
  if (has_duration(region.starts) && has_duration(region.stops)) {
    element.reject("<Start> and <Stop> both have a <Duration>: give one of them an <Event>");
  }
  if (region.starts.empty() == region.stops.empty()) return;
  const bool has_start = region.stops.empty();
  std::vector<Endpoint>& missing = has_start ? region.stops : region.starts;
  for (const Endpoint& given : has_start ? region.starts : region.stops) {
    if (given.is_duration() && given.event) missing.push_back({.event = given.event});
  }
  if (!missing.empty()) return;
  element.warn(fmt::format("the region '{}' has no <{}>, and so no instances", region.name,
                           has_start ? "Stop" : "Start"));
}

void read_region(Element& element, uint32_t parent, std::vector<Definition>& all) {
  Definition region{.guid = element.required_guid("Guid"),
                    .name = element.required_text("Name"),
                    .friendly_name = element.text("FriendlyName").value_or(""),
                    .place = element.place(),
                    .parent = parent};
  element.each("Start", [&](Element& child) { read_endpoints(child, End::kStart, region.starts); });
  element.each("Stop", [&](Element& child) { read_endpoints(child, End::kStop, region.stops); });
  element.each("Match", [&](Element& child) { read_match(child, region); });
  element.each("Filter", [&](Element& child) { read_filter(child, region.filters); });
  element.each("Naming", [&](Element& child) { read_naming(child, region.namings); });
  element.each("Metadata", [&](Element& child) {
    child.accept_anything();
    read_metadata(child.xml(), "", region);
  });
  complete_ends(element, region);
  for (const std::string_view name : {"Match", "Naming"}) {
    const auto is_it = [&](const events::XmlElement& child) {
      return same_but_for_case(child.name, name);
    };
    if (!region.is_container() || std::ranges::none_of(element.xml().children, is_it)) continue;
    element.warn(fmt::format(
        "<{}> is ignored in a region with no <Start> and <Stop>: move it to the regions inside",
        name));
  }
  const auto index = static_cast<uint32_t>(all.size());
  all.push_back(std::move(region));
  element.each("Region", [&](Element& child) { read_region(child, index, all); });
}

void read_document(const events::XmlElement& xml, FileReport& report,
                   std::vector<Definition>& all) {
  const size_t first = all.size();
  const auto read_root = [&](Element& root) { read_region(root, kNone, all); };
  Element document(xml, report);
  if (!same_but_for_case(xml.name, "InstrumentationManifest")) {
    document.reject(fmt::format(
        "this is no Regions of Interest file: its root is <{}>, not <InstrumentationManifest>",
        xml.name));
  }
  bool has_events = false;
  document.each("Instrumentation", [&](Element& instrumentation) {
    has_events = has_events || instrumentation.xml().child("events") != nullptr;
    instrumentation.each("Regions", [&](Element& regions) {
      regions.each("RegionRoot", read_root);
      regions.each("RegionsRoot", read_root);
      regions.each("Region", read_root);
    });
  });
  if (all.size() > first) return;
  document.reject(has_events ? "this is a provider's manifest, not a Regions of Interest file"
                             : "there is no <RegionRoot> within <Instrumentation> and <Regions>");
}

}  // namespace

Result<Definitions> read_regions(std::span<const events::XmlFile> files) {
  Definitions definitions;
  for (const events::XmlFile& file : files) {
    FileReport report(file);
    read_document(file.root, report, definitions.all);
    if (!report.status()) return report.status().error();
    for (std::string& line : report.warnings()) definitions.warnings.push_back(std::move(line));
  }
  if (const Status status = link(definitions); !status) return status.error();
  return definitions;
}

Result<Definitions> read_region_files(std::span<const std::string> paths) {
  std::vector<events::XmlFile> files;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::canonical(path, error);
    if (!error && !seen.insert(real).second) continue;
    Result<events::XmlFile> file = events::read_xml_file(path);
    if (!file) return file.error();
    files.push_back(std::move(*file));
  }
  return read_regions(files);
}

}  // namespace framelens::regions
