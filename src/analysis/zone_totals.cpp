#include "analysis/zone_totals.h"

#include <algorithm>
#include <unordered_map>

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
    totals[entry->second].self_ns += static_cast<int64_t>(site.stored_self_ns);
  }

  // By name: how far on which track its total has been counted.
  std::vector<std::pair<const model::Track*, int64_t>> counted(totals.size());
  for (const model::Track& track : capture.tracks) {
    if (!selection.has_thread(track.thread)) continue;
    for_each_span(track, selection.time, [&](const model::Span& span, const model::Span* parent) {
      const size_t name = name_of_site[span.site];
      ZoneTotal& total = totals[name];
      if (!span.finished) {
        ++total.unfinished;
        return;
      }
      const model::TimeRange part = span.time.clipped_to(selection.time);
      ++total.count;
      total.self_ns += part.duration_ns();
      if (parent != nullptr && parent->finished) {
        totals[name_of_site[parent->site]].self_ns -= part.duration_ns();
      }
      if (counted[name].first != &track || counted[name].second < part.end_ns) {
        total.total_ns += part.duration_ns();
        counted[name] = {&track, part.end_ns};
      }
      total.sum_ns += span.time.duration_ns();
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
