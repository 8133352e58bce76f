#include "analysis/zone_totals.h"

#include <algorithm>
#include <unordered_map>

#include "base/saturated.h"

namespace framelens::analysis {

std::vector<ZoneTotal> zone_totals(const model::Capture& capture, const Selection& selection) {
  std::vector<ZoneTotal> totals;
  std::vector<size_t> name_of_site;
  std::unordered_map<std::string_view, size_t> names;
  for (const model::Site& site : capture.sites) {
    const auto [entry, is_new] = names.try_emplace(site.name, totals.size());
    if (is_new) totals.push_back({.site = &site});
    name_of_site.push_back(entry->second);
    if (capture.has_spans) continue;
    totals[entry->second].count += static_cast<int64_t>(site.stored_count);
    add_saturated(totals[entry->second].self_ns, static_cast<int64_t>(site.stored_self_ns));
  }

  // By name: how far on which track its total has been counted.
  std::vector<std::pair<const model::Track*, int64_t>> counted(totals.size());
  for (const model::Track& track : capture.tracks) {
    const Coverage time(selection.ranges_of(track.thread));
    if (time.empty()) continue;
    for_each_span(track, time.bounds(), [&](const model::Span& span, const model::Span* parent) {
      const int64_t part_ns = time.within_ns(span.time);
      if (part_ns == 0 && !time.contains(span.time.start_ns)) return;
      const size_t name = name_of_site[span.site];
      ZoneTotal& total = totals[name];
      if (!span.finished) {
        ++total.unfinished;
        return;
      }
      ++total.count;
      add_saturated(total.self_ns, part_ns);
      if (parent != nullptr && parent->finished) {
        add_saturated(totals[name_of_site[parent->site]].self_ns, -part_ns);
      }
      if (counted[name].first != &track || counted[name].second < span.time.end_ns) {
        add_saturated(total.total_ns, part_ns);
        counted[name] = {&track, span.time.end_ns};
      }
      add_saturated(total.sum_ns, span.time.duration_ns());
      total.min_ns = std::min(total.min_ns, span.time.duration_ns());
      total.max_ns = std::max(total.max_ns, span.time.duration_ns());
    });
  }
  std::erase_if(totals, [](const ZoneTotal& total) { return total.count + total.unfinished == 0; });
  std::sort(totals.begin(), totals.end(), [](const ZoneTotal& a, const ZoneTotal& b) {
    return std::tie(b.self_ns, a.site->name) < std::tie(a.self_ns, b.site->name);
  });
  return totals;
}

}  // namespace framelens::analysis
