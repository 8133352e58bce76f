#include <algorithm>
#include <set>
#include <unordered_map>

#include "analysis/views.h"
#include "base/saturated.h"
#include "base/text.h"
#include "regions/matches.h"

namespace framelens::analysis {
namespace {

using regions::Definition;
using regions::Instance;
using regions::kNone;
using regions::Matches;

std::shared_ptr<const Matches> matches_of(const Query& query) {
  if (query.regions) return query.regions;
  return std::make_shared<Matches>(
      regions::match_regions(query.capture, query.request.definitions));
}

// A query that has regions says these itself.
std::vector<std::string> notes_of(const Query& query, const Matches& matches) {
  return query.regions ? std::vector<std::string>() : matches.notes;
}

// Of each instance: it reaches into the selected time, one of its ends is on a selected thread, and
// it lies wholly within the selected regions.
std::vector<bool> selected_instances(const Query& query, const Matches& matches) {
  const Selection& selection = query.selection;
  const std::vector<model::Event>& events = query.capture.events.all;
  std::vector<bool> selected;
  selected.reserve(matches.instances.size());
  for (const Instance& instance : matches.instances) {
    const uint32_t first = events[instance.start_event].thread;
    const uint32_t last = events[instance.stop_event].thread;
    selected.push_back(
        meets(instance.time, selection.time) &&
        (selection.threads.empty() || selection.threads[first] || selection.threads[last]) &&
        (!selection.regions || selection.regions->encloses(instance.time, first)));
  }
  return selected;
}

Cell name_cell(const Matches& matches, uint32_t name) {
  return name != kNone ? Cell(matches.names[name]) : Cell();
}

Cell metadata_cell(const Definition& region) {
  std::vector<std::string> pieces;
  pieces.reserve(region.metadata.size());
  for (const auto& [key, value] : region.metadata)
    pieces.push_back(fmt::format("{}={}", key, value));
  return text_or_unknown(join(pieces, "; "));
}

// Of each instance, the time within `range` that none of its children covers.
std::vector<int64_t> self_times(const Matches& matches, model::TimeRange range) {
  std::vector<int64_t> self_ns;
  std::vector<int64_t> covered_until_ns;
  self_ns.reserve(matches.instances.size());
  covered_until_ns.reserve(matches.instances.size());
  for (const Instance& instance : matches.instances) {
    const model::TimeRange part = instance.time.clipped_to(range);
    self_ns.push_back(part.duration_ns());
    covered_until_ns.push_back(part.start_ns);
    if (instance.parent == kNone) continue;
    int64_t& until_ns = covered_until_ns[instance.parent];
    self_ns[instance.parent] -= part.clipped_to({until_ns}).duration_ns();
    until_ns = std::max(until_ns, part.end_ns);
  }
  return self_ns;
}

// A Duration may reach back before the clock's zero, where the default selection begins.
model::TimeRange summed_range(const Query& query) {
  const model::TimeRange time = query.selection.time;
  return time.start_ns == 0 ? model::TimeRange{INT64_MIN, time.end_ns} : time;
}

// Of each instance, whether one of its ancestors is in the same row. Rows may be kNone.
std::vector<bool> recursions(const Matches& matches, const std::vector<uint32_t>& rows,
                             size_t row_count) {
  const std::vector<Instance>& instances = matches.instances;
  std::vector<uint32_t> first_child(instances.size(), kNone);
  std::vector<uint32_t> next_sibling(instances.size(), kNone);
  for (auto index = static_cast<uint32_t>(instances.size()); index-- > 0;) {
    const uint32_t parent = instances[index].parent;
    if (parent != kNone) next_sibling[index] = std::exchange(first_child[parent], index);
  }
  std::vector<bool> recurs(instances.size());
  std::vector<uint32_t> open(row_count);
  for (uint32_t root = 0; root < instances.size(); ++root) {
    if (instances[root].parent != kNone) continue;
    for (uint32_t at = root; at != kNone;) {
      if (rows[at] != kNone) recurs[at] = open[rows[at]]++ > 0;
      uint32_t next = first_child[at];
      for (; next == kNone && at != kNone; at = instances[at].parent) {
        if (rows[at] != kNone) --open[rows[at]];
        next = next_sibling[at];
      }
      at = next;
    }
  }
  return recurs;
}

struct NameTotal {
  uint32_t name;
  std::set<uint32_t> regions;
  int64_t count = 0;
  int64_t total_ns = 0;
  int64_t self_ns = 0;
  int64_t sum_ns = 0;
  int64_t min_ns = INT64_MAX;
  int64_t max_ns = 0;
};

// The regions of a family differ only in their core, so they are summed together.
std::vector<NameTotal> name_totals(const Query& query, const Matches& matches) {
  const std::vector<bool> selected = selected_instances(query, matches);
  std::vector<NameTotal> totals;
  std::unordered_map<uint64_t, uint32_t> indexes;
  std::vector<uint32_t> rows(matches.instances.size(), kNone);
  for (size_t index = 0; index < rows.size(); ++index) {
    if (!selected[index]) continue;
    const Instance& instance = matches.instances[index];
    const uint64_t family = matches.definitions->all[instance.region].family;
    const auto [entry, is_new] = indexes.try_emplace(family << 32 | instance.name, totals.size());
    if (is_new) totals.push_back({instance.name});
    rows[index] = entry->second;
  }
  const std::vector<bool> recurs = recursions(matches, rows, totals.size());
  const model::TimeRange range = summed_range(query);
  const std::vector<int64_t> self_ns = self_times(matches, range);
  for (size_t index = 0; index < rows.size(); ++index) {
    if (rows[index] == kNone) continue;
    const Instance& instance = matches.instances[index];
    NameTotal& total = totals[rows[index]];
    total.regions.insert(instance.region);
    ++total.count;
    if (!recurs[index]) {
      total.total_ns = saturated_sum(total.total_ns, instance.time.clipped_to(range).duration_ns());
    }
    total.self_ns = saturated_sum(total.self_ns, self_ns[index]);
    total.sum_ns = saturated_sum(total.sum_ns, instance.time.duration_ns());
    total.min_ns = std::min(total.min_ns, instance.time.duration_ns());
    total.max_ns = std::max(total.max_ns, instance.time.duration_ns());
  }
  std::ranges::stable_sort(totals, std::greater(), &NameTotal::total_ns);
  return totals;
}

// Each region before its children, and of siblings those first for which anything happened.
std::vector<std::pair<uint32_t, int>> regions_with_depth(const Matches& matches) {
  const std::vector<Definition>& all = matches.definitions->all;
  std::vector<bool> is_active(all.size());
  std::vector<std::vector<uint32_t>> children(all.size() + 1);  // The roots are last.
  for (auto index = static_cast<uint32_t>(all.size()); index-- > 0;) {
    const regions::Tally& tally = matches.tallies[index];
    if (tally.instances + tally.unmatched_starts + tally.unmatched_stops + tally.filtered > 0) {
      is_active[index] = true;
    }
    const uint32_t parent = all[index].parent;
    if (parent != kNone && is_active[index]) is_active[parent] = true;
    children[parent != kNone ? parent : all.size()].push_back(index);
  }
  std::vector<std::pair<uint32_t, int>> order;
  std::vector<std::pair<uint32_t, int>> pending{{all.size(), -1}};
  while (!pending.empty()) {
    const auto [index, depth] = pending.back();
    pending.pop_back();
    if (depth >= 0) order.emplace_back(index, depth);
    for (const bool active : {false, true}) {
      for (const uint32_t child : children[index]) {
        if (is_active[child] == active) pending.emplace_back(child, depth + 1);
      }
    }
  }
  return order;
}

std::string indent(size_t depth) {
  constexpr size_t kDeepest = 20;
  std::string spaces(2 * std::min(depth, kDeepest), ' ');
  return spaces;
}

}  // namespace

Table regions_view(const Query& query) {
  const std::shared_ptr<const Matches> matches = matches_of(query);
  const model::Capture& capture = query.capture;
  Table table{.columns = {{"region"},
                          {"name"},
                          {"start_ns", Style::kTime},
                          {"duration_ns", Style::kDuration},
                          {"self_ns", Style::kDuration},
                          {"depth"},
                          {"tid"},
                          {"stop_tid", Style::kHidden},
                          {"pid", Style::kHidden},
                          {"cpu", Style::kHidden},
                          {"stop_cpu", Style::kHidden},
                          {"id", Style::kHidden},
                          {"parent", Style::kHidden},
                          {"metadata", Style::kHidden}},
              .notes = notes_of(query, *matches)};
  const std::vector<bool> selected = selected_instances(query, *matches);
  const std::vector<int64_t> self_ns = self_times(*matches, {.start_ns = INT64_MIN});
  for (size_t index = 0; index < selected.size(); ++index) {
    if (!selected[index]) continue;
    if (query.request.top != 0 && table.rows.size() == query.request.top) {
      ++table.rows_left_out;
      continue;
    }
    const Instance& instance = matches->instances[index];
    const Definition& region = matches->definitions->all[instance.region];
    const model::Event& start = capture.events.all[instance.start_event];
    const model::Event& stop = capture.events.all[instance.stop_event];
    table.rows.push_back(
        {region.label(), name_cell(*matches, instance.name), instance.time.start_ns,
         instance.time.duration_ns(), self_ns[index], instance.depth,
         capture.threads[start.thread].tid, capture.threads[stop.thread].tid,
         capture.threads[start.thread].pid, start.cpu, stop.cpu, index,
         instance.parent != kNone ? Cell(instance.parent) : Cell(), metadata_cell(region)});
    table.branches.push_back(indent(instance.depth));
  }
  return table;
}

Table region_totals_view(const Query& query) {
  const std::shared_ptr<const Matches> matches = matches_of(query);
  Table table{.columns = {{"name"},
                          {"count", Style::kCount},
                          {"total_ns", Style::kDuration},
                          {"self_ns", Style::kDuration},
                          {"mean_ns", Style::kDuration},
                          {"min_ns", Style::kHidden},
                          {"max_ns", Style::kDuration},
                          {"region"}},
              .notes = notes_of(query, *matches)};
  for (const NameTotal& total : name_totals(query, *matches)) {
    if (query.request.top != 0 && table.rows.size() == query.request.top) {
      ++table.rows_left_out;
      continue;
    }
    std::vector<std::string> labels;
    labels.reserve(total.regions.size());
    for (const uint32_t region : total.regions) {
      labels.push_back(matches->definitions->all[region].label());
    }
    table.rows.push_back({name_cell(*matches, total.name), total.count, total.total_ns,
                          total.self_ns, total.sum_ns / total.count, total.min_ns, total.max_ns,
                          join(labels, ", ")});
  }
  return table;
}

Table region_tree_view(const Query& query) {
  const std::shared_ptr<const Matches> matches = matches_of(query);
  Table table{.columns = {{"name"},
                          {"depth", Style::kHidden},
                          {"instances", Style::kCount},
                          {"start_ns", Style::kTime},
                          {"span_ns", Style::kDuration},
                          {"unmatched_starts", Style::kCount},
                          {"unmatched_stops", Style::kCount},
                          {"moved", Style::kCount},
                          {"filtered", Style::kCount},
                          {"metadata"},
                          {"full_name", Style::kHidden},
                          {"guid", Style::kHidden},
                          {"place", Style::kHidden}},
              .notes = notes_of(query, *matches)};
  for (const auto& [index, depth] : regions_with_depth(*matches)) {
    const Definition& region = matches->definitions->all[index];
    const regions::Tally& tally = matches->tallies[index];
    const auto only_if = [&](bool applies, int64_t count) {
      return applies && !region.is_container() ? Cell(count) : Cell();
    };
    table.rows.push_back(
        {region.label(), depth, tally.instances, tally.span ? Cell(tally.span->start_ns) : Cell(),
         tally.span ? Cell(tally.span->duration_ns()) : Cell(),
         only_if(true, tally.unmatched_starts), only_if(true, tally.unmatched_stops),
         only_if(region.core.has_value(), tally.moved),
         only_if(!region.filters.empty(), tally.filtered), metadata_cell(region), region.name,
         region.guid ? Cell(region.guid->text()) : Cell(), text_or_unknown(region.place)});
    table.branches.push_back(indent(depth));
  }
  const Request& request = query.request;
  if (request.frames || request.from_ns || request.to_ns || request.thread) {
    table.notes.emplace_back("this view always describes the whole capture");
  }
  return table;
}

}  // namespace framelens::analysis
