#include "analysis/call_tree.h"
#include "analysis/sample_counts.h"
#include "analysis/views.h"

namespace framelens::analysis {

namespace {

Table by_function(const Query& query, const SelectedSamples& samples) {
  const model::Profile& profile = query.capture.profile;
  const bool by_thread = query.request.grouping == SampleGrouping::kThread;
  Table table{.columns = {{"self_share", Style::kShare},
                          {"self_samples", Style::kCount},
                          {"total_samples", Style::kCount},
                          {"function"},
                          {"module"},
                          {"parameters", Style::kHidden},
                          {"inlined", Style::kHidden},
                          {"innermost_samples", Style::kHidden},
                          {"scope_file"}}};
  if (by_thread)
    table.columns.insert(table.columns.end(), {{"thread"}, {"tid"}, {"pid", Style::kHidden}});
  for (const CodeCount& count : count_code(profile, samples, query.request.grouping)) {
    const model::Function& function = profile.functions[count.code.function];
    std::vector<Cell> row{share_of(count.self, samples.total),
                          count.self,
                          count.total,
                          function.name,
                          module_cell(profile, function.module),
                          text_or_unknown(function.parameters),
                          count.only_inlined,
                          count.innermost,
                          text_or_unknown(function.scope_file)};
    const model::Thread& thread = query.capture.threads[count.thread];
    if (by_thread) row.insert(row.end(), {text_or_unknown(thread.name), thread.tid, thread.pid});
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table by_line(const model::Profile& profile, const SelectedSamples& samples) {
  Table table{.columns = {{"self_share", Style::kShare},
                          {"self_samples", Style::kCount},
                          {"total_samples", Style::kCount},
                          {"file", Style::kPath},
                          {"line"},
                          {"function"},
                          {"module"},
                          {"inlined", Style::kHidden}}};
  for (const CodeCount& count : count_code(profile, samples, SampleGrouping::kLine)) {
    const model::Function& function = profile.functions[count.code.function];
    table.rows.push_back({share_of(count.innermost, samples.total), count.innermost, count.total,
                          text_or_unknown(count.code.file), unknown_if_zero(count.code.line),
                          function.name, module_cell(profile, function.module),
                          count.only_inlined});
  }
  return table;
}

}  // namespace

Table samples_view(const Query& query) {
  const model::Profile& profile = query.capture.profile;
  const SelectedSamples samples = select_samples(profile, query.selection);
  const SampleGrouping grouping = query.request.grouping;
  if (grouping == SampleGrouping::kTopDown || grouping == SampleGrouping::kBottomUp) {
    return call_tree(profile, samples, grouping == SampleGrouping::kTopDown, query.request.top);
  }
  return grouping == SampleGrouping::kLine ? by_line(profile, samples)
                                           : by_function(query, samples);
}

}  // namespace framelens::analysis
