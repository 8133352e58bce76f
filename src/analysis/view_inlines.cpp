#include <set>

#include "analysis/function_totals.h"
#include "analysis/inline_weights.h"
#include "analysis/sample_counts.h"
#include "analysis/views.h"
#include "base/text.h"

namespace framelens::analysis {
namespace {

// The samples that fell in the inlined copies of each function, with what is inlined into those.
class InlinedSamples {
 public:
  explicit InlinedSamples(const Query& query)
      : calls_(query.capture.calls), interval_ns_(query.capture.sample_interval_ns()) {
    const model::Profile& profile = query.capture.profile;
    if (profile.samples.empty()) interval_ns_.reset();
    for (const StackCount& stack : select_samples(profile, query.selection).stacks) {
      const std::vector<model::SourceFrame>& frames = profile.leaf_of(stack.stack).frames;
      std::set<uint32_t> inlined;
      for (size_t i = 0; i + 1 < frames.size(); ++i) inlined.insert(frames[i].function);
      for (const uint32_t index : inlined) {
        const model::Function& function = profile.functions[index];
        counts_[{profile.modules[function.module].path, function.name, function.parameters,
                 function.scope_file}] += stack.samples;
      }
    }
  }

  // The count, and the time that it stands for.
  std::array<Cell, 2> of(const model::InlinedFunction& function) const {
    if (!interval_ns_) return {};
    int64_t samples = 0;
    // A sampled function has its file only if another sampled one has its name.
    for (const std::string_view scope : std::set<std::string_view>{function.scope_file, {}}) {
      const auto found = counts_.find(
          {calls_.modules[function.module].path, function.name, function.parameters, scope});
      if (found != counts_.end()) samples += found->second;
    }
    return {samples, samples * *interval_ns_};
  }

 private:
  const model::Calls& calls_;
  std::optional<int32_t> interval_ns_;
  std::map<std::array<std::string_view, 4>, int64_t> counts_;
};

Table with_notes(const Query& query, Table table) {
  const std::string unknown = describe_unknown_inlining(query.capture.calls);
  if (!unknown.empty()) table.notes.push_back("inlined functions are " + unknown);
  note_cut_periods(query, table);
  return table;
}

}  // namespace

Table inlines_view(const Query& query) {
  const model::Calls& calls = query.capture.calls;
  Table table{.columns = {{"weight", Style::kCount},
                          {"inlined_count", Style::kCount},
                          {"containers", Style::kCount},
                          {"container_calls", Style::kCount},
                          {"samples", Style::kHidden},
                          {"sampled_ns", Style::kDuration},
                          {"code_bytes", Style::kHidden},
                          {"function"},
                          {"module"},
                          {"parameters", Style::kHidden},
                          {"scope_file", Style::kHidden}}};
  const InlinedSamples sampled(query);
  for (const InlineWeight& each : inline_weights(query.capture, query.selection)) {
    const model::InlinedFunction& function = calls.inlined[each.function];
    if (!is_asked_for(query.request, function.name)) continue;
    uint64_t code_bytes = 0;
    for (const InlineWeight::Place& place : each.places) code_bytes += place.site->code_bytes;
    const auto [samples, sampled_ns] = sampled.of(function);
    table.rows.push_back(
        {each.weight, each.places.size(), each.containers, each.container_calls, samples,
         sampled_ns, code_bytes, function.name, hook_module_cell(calls, function.module),
         text_or_unknown(function.parameters), text_or_unknown(function.scope_file)});
  }
  if (!table.rows.empty()) {
    table.notes.emplace_back(
        "weight is inlined_count times container_calls, a guess at where to look; sampled is the "
        "time that samples found there; inline-sites --function NAME lists the places");
  }
  return with_notes(query, std::move(table));
}

Table inline_sites_view(const Query& query) {
  const model::Calls& calls = query.capture.calls;
  Table table{.columns = {{"function"},
                          {"container"},
                          {"calls", Style::kCount},
                          {"file", Style::kPath},
                          {"line"},
                          {"column", Style::kHidden},
                          {"via"},
                          {"depth", Style::kHidden},
                          {"code_bytes", Style::kHidden},
                          {"module", Style::kHidden},
                          {"parameters", Style::kHidden}}};
  for (const InlineWeight& each : inline_weights(query.capture, query.selection)) {
    const model::InlinedFunction& function = calls.inlined[each.function];
    if (!is_asked_for(query.request, function.name)) continue;
    for (const auto [site, container_calls] : each.places) {
      table.rows.push_back({function.name, calls.functions[site->container].name, container_calls,
                            text_or_unknown(site->file), unknown_if_zero(site->line),
                            unknown_if_zero(site->column),
                            site->via != 0 ? Cell(calls.inlined[site->via].name) : Cell(),
                            site->depth, site->code_bytes, hook_module_cell(calls, function.module),
                            text_or_unknown(function.parameters)});
    }
  }
  return with_notes(query, std::move(table));
}

}  // namespace framelens::analysis
