#include "analysis/gpu_totals.h"

#include <algorithm>
#include <array>

#include "analysis/gpu_names.h"
#include "base/saturated.h"

namespace framelens::analysis {
namespace {

constexpr std::array<std::string_view, capture::kGpuCounts> kCountNames{"pixels",
                                                                        "draws",
                                                                        "vertices",
                                                                        "primitives",
                                                                        "vertex_invocations",
                                                                        "rasterized_primitives",
                                                                        "fragment_invocations",
                                                                        "compute_invocations"};

int64_t count_in(uint64_t stored) {
  return static_cast<int64_t>(std::min<uint64_t>(stored - 1, INT64_MAX));
}

bool has_label(std::string_view labels, std::string_view name) {
  for (size_t end = 0; (end = labels.find(capture::kLabelSeparator)) != labels.npos;) {
    if (labels.substr(0, end) == name) return true;
    labels.remove_prefix(end + 1);
  }
  return false;
}

}  // namespace

std::string_view name_of(capture::GpuKind kind) {
  constexpr std::array<std::string_view, 6> kNames{"submit", "pass",     "dispatch",
                                                   "draw",   "transfer", "label"};
  const auto index = static_cast<size_t>(kind);
  return index < kNames.size() ? kNames[index] : "other";
}

Cell label_path(std::string_view labels) {
  if (labels.empty()) return {};
  std::string path;
  for (const char letter : labels.substr(0, labels.size() - 1)) {
    path += letter == capture::kLabelSeparator ? " / " : std::string_view(&letter, 1);
  }
  return path;
}

void add_count_columns(Table& table, size_t shown) {
  for (size_t i = 0; i < kCountNames.size(); ++i) {
    table.columns.push_back({kCountNames[i], i < shown ? Style::kCount : Style::kHidden});
  }
}

void add_count_cells(std::vector<Cell>& row, const model::GpuCounts& counts) {
  for (const uint64_t stored : counts) {
    row.emplace_back(stored != 0 ? std::optional(count_in(stored)) : std::nullopt);
  }
}

void GpuTotal::add(const model::GpuSpan& span, bool nested) {
  const bool continued = span.has(capture::gpu_flag::kContinued);
  count += continued ? 0 : 1;
  if (nested) return;
  for (size_t i = 0; i < counts.size(); ++i) {
    const bool known = counts[i] != 0 && span.counts[i] != 0;
    counts[i] =
        known ? uint64_t{1} + saturated_sum(count_in(counts[i]), count_in(span.counts[i])) : 0;
  }
  if (span.has(capture::gpu_flag::kUntimed)) {
    timed = false;
    return;
  }
  total_ns = saturated_sum(total_ns, span.time.duration_ns());
  int64_t& whole_ns = latest_ns[span.queue];
  whole_ns = saturated_sum(continued ? whole_ns : 0, span.time.duration_ns());
  max_ns = std::max(max_ns, whole_ns);
  latency_ns =
      saturated_sum(latency_ns, std::max<int64_t>(span.time.start_ns - span.submitted_ns, 0));
  doubts.add(span.trust);
}

std::vector<GpuTotal> gpu_totals(const Query& query, GpuGrouping grouping) {
  std::map<std::tuple<capture::GpuKind, std::string_view, std::string_view>, GpuTotal> groups;
  GpuNames names(query.capture.gpu);
  for (const model::GpuSpan& span : query.capture.gpu.spans) {
    if (!query.selection.has(span.submitted_ns, span.thread)) continue;
    const std::string_view name = names.name_of(span);
    const std::string_view labels = names.labels_of(span);
    const bool by_name = grouping == GpuGrouping::kName;
    const auto [group, is_new] = groups.try_emplace({span.kind, name, by_name ? "" : labels});
    GpuTotal& total = group->second;
    if (is_new) total = {span.kind, std::string(name), std::string(labels)};
    if (total.labels != labels) total.labels.reset();
    total.add(span, by_name && span.kind == capture::GpuKind::kLabel && has_label(labels, name));
  }
  std::vector<GpuTotal> totals;
  totals.reserve(groups.size());
  for (auto& [key, total] : groups) {
    // A selection may hold only the later pieces of a label.
    total.count = std::max<int64_t>(total.count, 1);
    totals.push_back(std::move(total));
  }
  std::ranges::stable_sort(totals, std::greater(), &GpuTotal::total_ns);
  return totals;
}

}  // namespace framelens::analysis
