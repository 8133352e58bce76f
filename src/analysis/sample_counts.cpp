#include "analysis/sample_counts.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"

namespace framelens::analysis {
namespace {

// Thread, function, line and file. The model keeps one copy of each text, so its address will do.
using CodeKey = std::tuple<uint32_t, uint32_t, uint32_t, const char*>;

struct CodeKeyHash {
  size_t operator()(const CodeKey& key) const noexcept {
    return (size_t{std::get<0>(key)} * 1'000'003 + std::get<2>(key)) * 1'000'033 + std::get<1>(key);
  }
};

}  // namespace

SelectedSamples select_samples(const model::Profile& profile, const Selection& selection) {
  SelectedSamples selected;
  std::unordered_map<uint64_t, size_t> indexes;
  for (const model::Sample& sample : profile.samples) {
    if (!selection.has(sample.time_ns, sample.thread)) continue;
    const bool complete = sample.stack_end == capture::StackEnd::kComplete;
    const uint64_t key = uint64_t{sample.thread} << 33 | uint64_t{complete} << 32 | sample.stack;
    const auto [entry, is_new] = indexes.try_emplace(key, selected.stacks.size());
    if (is_new) selected.stacks.push_back({sample.thread, sample.stack, complete, 0});
    ++selected.stacks[entry->second].samples;
    ++selected.total;
    if (complete) continue;
    ++(sample.stack_end == capture::StackEnd::kOutOfStack ? selected.out_of_stack
                                                          : selected.without_unwind_info);
  }
  return selected;
}

std::string describe_completeness(const SelectedSamples& samples) {
  const int64_t complete = samples.total - samples.out_of_stack - samples.without_unwind_info;
  std::string text =
      fmt::format("{} of stacks are complete", format_share(share_of(complete, samples.total)));
  if (samples.out_of_stack > 0) {
    text += fmt::format("; {} deeper than the kernel's copy of the stack",
                        format_count(samples.out_of_stack));
  }
  if (samples.without_unwind_info > 0) {
    text += fmt::format("; {} cut at code with neither unwind tables nor frame pointers",
                        format_count(samples.without_unwind_info));
  }
  return text;
}

Cell module_cell(const model::Profile& profile, uint32_t module) {
  return module == 0 ? Cell() : Cell(file_name_of(profile.modules[module].path));
}

std::vector<CodeCount> count_code(const model::Profile& profile, const SelectedSamples& samples,
                                  SampleGrouping grouping) {
  std::vector<CodeCount> counts;
  std::vector<const StackCount*> last_seen_in;
  std::unordered_map<CodeKey, size_t, CodeKeyHash> indexes;
  for (const StackCount& stack : samples.stacks) {
    const uint32_t thread = grouping == SampleGrouping::kThread ? stack.thread : 0;
    bool innermost = true;
    bool self = true;
    const auto count_frame = [&](model::SourceFrame frame, bool inlined) {
      if (grouping != SampleGrouping::kLine) frame = {.function = frame.function};
      const auto [entry, is_new] = indexes.try_emplace(
          {thread, frame.function, frame.line, frame.file.data()}, counts.size());
      if (is_new) {
        counts.push_back({.thread = thread, .code = frame});
        last_seen_in.push_back(nullptr);
      }
      CodeCount& count = counts[entry->second];
      if (std::exchange(innermost, false)) count.innermost += stack.samples;
      if (!inlined && std::exchange(self, false)) count.self += stack.samples;
      if (std::exchange(last_seen_in[entry->second], &stack) != &stack)
        count.total += stack.samples;
      count.only_inlined = count.only_inlined && inlined;
    };
    profile.for_each_frame(stack.stack, count_frame);
    if (stack.stack == 0) count_frame({}, false);
  }
  const auto rank = [&](const CodeCount& count) {
    return std::tuple(grouping == SampleGrouping::kLine ? 0 : count.self, count.innermost,
                      count.total);
  };
  std::stable_sort(counts.begin(), counts.end(),
                   [&](const CodeCount& a, const CodeCount& b) { return rank(a) > rank(b); });
  return counts;
}

}  // namespace framelens::analysis
