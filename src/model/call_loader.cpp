#include "model/call_loader.h"

namespace framelens::model {
namespace {

struct IgnoredSpans {
  void run(const capture::SpanTrack& /*start*/) {}
  void begin(uint32_t /*site*/, int64_t /*time_ns*/) {}
  void end(int64_t /*time_ns*/) {}
};

}  // namespace

void CallLoader::add(const capture::HookModuleRow& row) {
  module_ids_.append(
      row.id, calls_.modules,
      {strings_.keep(row.path), row.state, row.functions, row.hooked, row.planning_ns});
}

void CallLoader::add(const capture::HookFunctionRow& row) {
  calls_.function_ids.append(
      row.id, calls_.functions,
      {strings_.keep(row.name), strings_.keep(row.parameters), strings_.keep(row.scope_file),
       strings_.keep(row.symbol), module_ids_[row.hook_module], row.address, row.timing});
}

void CallLoader::add(const capture::UnhookedRow& row) {
  calls_.unhooked.push_back({strings_.keep(row.name), strings_.keep(row.parameters),
                             module_ids_[row.hook_module], row.address, row.reason});
}

void CallLoader::add(const capture::CallTrackRow& row, uint32_t thread) {
  calls_.track_ids.append(row.id, calls_.tracks,
                          {thread, row.inside_ps, row.outside_ps, row.counting_ps});
}

void CallLoader::add(const capture::CallTotalRow& row) {
  calls_.count += row.calls;
  if (keeps_periods_) return;
  const uint32_t track = calls_.track_ids[row.call_track];
  const uint32_t function = calls_.function_ids[row.hook_function];
  const auto [entry, is_new] =
      sums_.try_emplace(uint64_t{track} << 32 | function, calls_.sums.size());
  if (is_new) calls_.sums.push_back({{.call_track = track, .hook_function = function}});
  calls_.sums[entry->second].add(row);
}

void CallLoader::add(const capture::InlineFunctionRow& row) {
  inlined_ids_.append(row.id, calls_.inlined,
                      {strings_.keep(row.name), strings_.keep(row.parameters),
                       strings_.keep(row.scope_file), module_ids_[row.hook_module]});
}

void CallLoader::add(const capture::InlineSiteRow& row) {
  calls_.inline_sites.push_back({calls_.function_ids[row.hook_function],
                                 inlined_ids_[row.inline_function], inlined_ids_[row.via],
                                 row.depth, strings_.keep(row.file), row.line, row.line_column,
                                 row.code_bytes});
}

void CallLoader::add(const capture::InlineCoverageRow& row) {
  HookModule& module = calls_.modules[module_ids_[row.hook_module]];
  module.inlining_known = row.known;
  module.inlining_unknown = row.unknown;
}

bool CallLoader::keep_columns(const capture::Chunk& chunk) {
  if (chunk.type == capture::ChunkType::kCallTotal && keeps_periods_) {
    calls_.stored_totals.emplace_back(chunk.columns.begin(), chunk.columns.end());
  }
  if (chunk.type != capture::ChunkType::kCallSpans) return true;
  IgnoredSpans ignored;
  if (!capture::read_spans(chunk.columns, ignored)) return false;
  calls_.stored_spans.emplace_back(chunk.columns.begin(), chunk.columns.end());
  return true;
}

}  // namespace framelens::model
