// Samples counted by stack, function and line.
#pragma once

#include <vector>

#include "analysis/query.h"
#include "analysis/table.h"

namespace framelens::analysis {

struct StackCount {
  uint32_t thread;
  uint32_t stack;
  bool complete;
  int64_t samples;
};

struct SelectedSamples {
  std::vector<StackCount> stacks;
  int64_t total = 0;
  int64_t out_of_stack = 0;
  int64_t without_unwind_info = 0;
};

SelectedSamples select_samples(const model::Profile& profile, const Selection& selection);

// How many of the stacks are whole, and why others are not.
std::string describe_completeness(const SelectedSamples& samples);

// A module's file name.
Cell module_cell(const model::Profile& profile, uint32_t module);

struct CodeCount {
  uint32_t thread = 0;
  model::SourceFrame code;
  int64_t self = 0;       // In the machine code of this function, with what is inlined into it.
  int64_t innermost = 0;  // In its own source lines, wherever they were inlined.
  int64_t total = 0;      // Anywhere on the stack, once however deep it recurses.
  bool only_inlined = true;
};

// `grouping` is by function, thread or line; what it does not group by stays 0 in the result.
// Sorted with the most samples first.
std::vector<CodeCount> count_code(const model::Profile& profile, const SelectedSamples& samples,
                                  SampleGrouping grouping);

}  // namespace framelens::analysis
