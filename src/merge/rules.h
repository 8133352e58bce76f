// How each table is merged. A table or a column that is added to the format does not compile here
// until it has been thought about.
//
// Columns are told apart by name. `id` is renumbered, and so is one that is named after a table
// with ids. `pid`, `tid`, `parent` and those ending in `_pid` or `_tid` name tasks. Times
// are known by their type.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "capture/rows.h"

namespace framelens::merge {

enum class Treatment {
  kRewritten,   // The output gets rows of its own.
  kDefinition,  // Equal ones become one.
  kUnique,      // A definition that always stays apart.
  kFact,        // Without a time. It is left out if an earlier input has it.
  kOccurrence,  // It is left out if an earlier input has it at nearly the same time.
  kSampled,     // It is left out if an earlier input sampled its process then.
};

struct Rule {
  capture::ChunkType type;
  size_t columns;
  Treatment treatment;
  // Columns in which two recorders may differ about one and the same thing.
  std::array<std::string_view, 2> inexact{};
};

inline constexpr auto kRules = [] {
  using enum capture::ChunkType;
  using enum Treatment;
  return std::to_array<Rule>({
      {kSchema, 4, kRewritten},
      {kInfo, 2, kRewritten},
      {kSource, 3, kRewritten},
      {kProcess, 5, kOccurrence},
      {kThread, 5, kOccurrence},
      {kModule, 3, kDefinition},
      {kMapping, 6, kOccurrence, {"module"}},
      {kSite, 5, kDefinition},
      {kTrack, 3, kUnique},
      {kTrackEnd, 2, kOccurrence},
      {kSiteTotal, 3, kRewritten},
      {kFrame, 6, kOccurrence},
      {kMark, 4, kOccurrence},
      {kCounter, 4, kOccurrence},
      {kLocation, 3, kDefinition},
      {kStack, 3, kDefinition},
      {kSample, 6, kSampled},
      {kSwitch, 5, kOccurrence},
      {kFunction, 5, kDefinition},
      {kFile, 2, kDefinition},
      {kSymbol, 5, kRewritten},
      {kModuleSymbols, 3, kRewritten},
      {kGpuQueue, 7, kFact},
      {kGpuSubmit, 5, kOccurrence},
      {kGpuSpan, 18, kOccurrence, {"duration_ns", "pipelines"}},
      {kLoss, 4, kOccurrence},
      {kEnd, 1, kRewritten},
      {kGpuDriver, 5, kFact},
      {kGpuTrust, 4, kFact},
      {kGpuMilestone, 11, kOccurrence},
      {kHookModule, 7, kDefinition, {"planning_ns"}},
      {kHookFunction, 8, kDefinition},
      {kUnhooked, 5, kFact},
      {kCallTrack, 6, kUnique},
      {kCallTotal, 14, kOccurrence},
      {kInlineFunction, 5, kDefinition},
      {kInlineSite, 8, kFact},
      {kInlineCoverage, 3, kFact},
      {kProvider, 4, kDefinition},
      {kEventType, 10, kDefinition},
      {kEvent, 7, kOccurrence},
      {kInterrupt, 9, kOccurrence, {"duration_ns", "nested_ns"}},
      {kWakeup, 9, kOccurrence, {"waker_name", "mechanism"}},
      {kSwitchDetail, 5, kOccurrence},
      {kSwitchStack, 5, kOccurrence, {"stack", "stack_end"}},
      {kShaderCode, 4, kFact},
      {kPipeline, 2, kFact},
      {kPipelineCreation, 5, kOccurrence},
      {kGpuName, 3, kFact},
      {kProfiledShader, 7, kDefinition},
      {kShaderSource, 5, kFact},
      {kShaderBlock, 10, kFact},
      {kShaderCount, 11, kOccurrence},
      {kWaveShader, 11, kDefinition},
      {kWaveInstruction, 5, kFact},
      {kWaveHit, 5, kOccurrence},
      {kWaveHalt, 6, kOccurrence},
      {kWavePipeline, 3, kFact},
      {kWait, 10, kOccurrence, {"stack", "stack_end"}},
      {kFault, 6, kOccurrence, {"stack", "stack_end"}},
      {kFileIo, 11, kOccurrence},
      {kOverlayCost, 7, kOccurrence},
  });
}();

template <typename Row>
consteval Rule rule_of() {
  constexpr auto kRule = std::ranges::find(kRules, Row::kTable.type, &Rule::type);
  static_assert(kRule != kRules.end(), "say in kRules how this table is merged");
  static_assert(kRule->columns == capture::kColumnCount<Row>,
                "check that the new column is merged rightly, then count it in kRules");
  constexpr bool kDefines =
      kRule->treatment == Treatment::kDefinition || kRule->treatment == Treatment::kUnique;
  static_assert(kDefines == requires(Row row) { row.id; });
  return *kRule;
}

// The table whose ids a column of numbers holds.
constexpr std::optional<capture::ChunkType> table_named_by(std::string_view column) {
  if (column == "via") return capture::ChunkType::kInlineFunction;
  std::optional<capture::ChunkType> found;
  const auto check = [&]<typename Row>(const Row* /*tag*/) {
    if (requires(Row row) { row.id; } && Row::kTable.name == column) found = Row::kTable.type;
  };
  [&]<typename... Rows>(const std::tuple<Rows...>* /*tag*/) {
    (check(static_cast<const Rows*>(nullptr)), ...);
  }(static_cast<const capture::AllRows*>(nullptr));
  return found;
}

constexpr bool names_a_task(std::string_view column) {
  return column == "pid" || column == "tid" || column == "parent" || column.ends_with("_pid") ||
         column.ends_with("_tid");
}

// Calls `visit.operator()<index>()` for each column of Row, so that its name is a constant.
template <typename Row, typename Visit>
void for_each_index(const Visit& visit) {
  [&]<size_t... kIndexes>(std::index_sequence<kIndexes...>) {
    (visit.template operator()<kIndexes>(), ...);
  }(std::make_index_sequence<capture::kColumnCount<Row>>());
}

// When a row happens, if it does.
template <typename Row>
std::optional<int64_t> time_of(const Row& row) {
  std::optional<int64_t> time_ns;
  capture::for_each_column<Row>([&]<typename Column>(size_t /*index*/, const Column& column) {
    if constexpr (Column::kEncoding == capture::Encoding::kTime) time_ns = row.*column.member;
  });
  return time_ns;
}

}  // namespace framelens::merge
