#include <algorithm>
#include <array>
#include <numeric>

#include "analysis/sample_counts.h"
#include "analysis/views.h"

namespace framelens::analysis {

Table modules_view(const Query& query) {
  const model::Profile& profile = query.capture.profile;
  std::vector<int64_t> samples(profile.modules.size());
  for (const StackCount& stack : select_samples(profile, query.selection).stacks) {
    samples[profile.leaf_of(stack.stack).module] += stack.samples;
  }
  std::vector<uint32_t> order(profile.modules.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](uint32_t a, uint32_t b) { return samples[a] > samples[b]; });

  constexpr std::array<std::string_view, 4> kDetails{"none", "exports only", "functions",
                                                     "functions and lines"};
  Table table{.columns = {{"self_samples", Style::kCount},
                          {"module"},
                          {"symbols"},
                          {"path"},
                          {"build_id", Style::kHidden},
                          {"debug_file", Style::kHidden}}};
  for (const uint32_t index : order) {
    const model::Module& module = profile.modules[index];
    if (module.path.starts_with('[') && samples[index] == 0) continue;
    const size_t detail = module.symbols ? static_cast<size_t>(*module.symbols) : kDetails.size();
    table.rows.push_back({samples[index], module_cell(profile, index),
                          detail < kDetails.size() ? Cell(kDetails[detail]) : Cell(), module.path,
                          text_or_unknown(module.build_id), text_or_unknown(module.debug_file)});
  }
  return table;
}

}  // namespace framelens::analysis
