#include "analysis/inline_weights.h"

#include <algorithm>

#include "analysis/function_totals.h"
#include "base/text.h"

namespace framelens::analysis {

std::vector<InlineWeight> inline_weights(const model::Capture& capture,
                                         const Selection& selection) {
  const model::Calls& calls = capture.calls;
  if (calls.inline_sites.empty()) return {};
  std::vector<uint64_t> calls_of(calls.functions.size());
  for (const FunctionTotal& total : function_totals(capture, selection)) {
    calls_of[total.hook_function] = total.calls;
  }
  std::vector<InlineWeight> weights(calls.inlined.size());
  for (const model::InlineSite& site : calls.inline_sites) {
    if (calls_of[site.container] == 0) continue;
    weights[site.function].function = site.function;
    weights[site.function].places.push_back({&site, calls_of[site.container]});
  }
  std::erase_if(weights, [](const InlineWeight& each) { return each.places.empty(); });
  for (InlineWeight& each : weights) {
    std::ranges::stable_sort(each.places, std::greater(), [](const InlineWeight::Place& place) {
      return std::pair(place.container_calls, ~place.site->container);
    });
    for (size_t i = 0; i < each.places.size(); ++i) {
      if (i > 0 && each.places[i].site->container == each.places[i - 1].site->container) continue;
      ++each.containers;
      each.container_calls += each.places[i].container_calls;
    }
    each.weight = each.container_calls * each.places.size();
  }
  std::ranges::sort(weights, [&](const InlineWeight& a, const InlineWeight& b) {
    return std::tie(b.weight, calls.inlined[a.function].name, a.function) <
           std::tie(a.weight, calls.inlined[b.function].name, b.function);
  });
  return weights;
}

std::string describe_unknown_inlining(const model::Calls& calls) {
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> names;
  bool was_read = false;
  for (const model::HookModule& module : calls.modules) {
    was_read = was_read || module.inlining_known + module.inlining_unknown > 0;
    // Even a build with -g has a few functions that DWARF does not describe.
    if (module.inlining_unknown <= module.inlining_known / 4) continue;
    if (names.size() <= kMostNamed) {
      names.emplace_back(names.size() < kMostNamed ? file_name_of(module.path) : "others");
    }
  }
  if (!was_read && calls.count > 0) return "unknown: they are read when a recording ends";
  if (names.empty()) return {};
  return fmt::format("unknown in {}: build with -g", join(names, ", "));
}

}  // namespace framelens::analysis
