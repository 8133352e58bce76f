#include "analysis/gpu_names.h"

#include <algorithm>
#include <set>

#include "base/text.h"

namespace framelens::analysis {
namespace {

using capture::GpuKind;

// More than the levels of a mip chain, and than the lights or cascades that a game numbers.
constexpr size_t kMostSizes = 16;
constexpr size_t kMostNumbers = 16;
constexpr std::string_view kDigits = "0123456789";

std::string_view before_number(std::string_view label) {
  return label.substr(0, label.find_last_not_of(kDigits) + 1);
}

// With an N for each number in a word such as 40x23x1.
std::string without_size(std::string_view name) {
  std::vector<std::string> words;
  for (const std::string_view word : split(name, ' ')) {
    const std::vector<std::string_view> sides = split(word, 'x');
    const bool is_size = sides.size() > 1 && std::ranges::all_of(sides, [](std::string_view side) {
                           return !side.empty() && side.find_first_not_of(kDigits) == side.npos;
                         });
    words.push_back(is_size ? join(std::vector<std::string>(sides.size(), "N"), "x")
                            : std::string(word));
  }
  return join(words, " ");
}

}  // namespace

GpuNames::GpuNames(const model::Gpu& gpu) {
  // A frame's number comes once. One that comes again stands for a thing, such as a light.
  std::map<std::string_view, size_t> begun;
  for (const model::GpuSpan& span : gpu.spans) {
    if (span.kind == GpuKind::kLabel && !span.has(capture::gpu_flag::kContinued))
      ++begun[span.name];
  }
  std::map<std::string_view, size_t> numbers;
  for (const auto& [label, count] : begun) {
    if (count == 1 && before_number(label) != label) ++numbers[before_number(label)];
  }
  for (const auto& [text, count] : numbers) {
    if (count > kMostNumbers) numbered_labels_.emplace(text, std::string(text) + "N");
  }

  std::map<std::string, std::set<std::string_view>> sizes;
  for (const model::GpuSpan& span : gpu.spans) {
    const auto [entry, is_new] = names_.try_emplace({span.kind, span.name});
    if (!is_new) continue;
    entry->second =
        span.kind == GpuKind::kLabel ? std::string(fold_label(span.name)) : fold_prefix(span);
    if (span.kind != GpuKind::kLabel) sizes[without_size(entry->second)].insert(entry->second);
  }
  std::erase_if(sizes, [](const auto& group) { return group.second.size() <= kMostSizes; });
  for (auto& [key, name] : names_) {
    if (key.first == GpuKind::kLabel) continue;
    if (std::string folded = without_size(name); sizes.contains(folded)) name = std::move(folded);
  }
}

std::string_view GpuNames::fold_label(std::string_view label) const {
  const auto folded = numbered_labels_.find(before_number(label));
  return folded != numbered_labels_.end() && folded->first != label ? folded->second : label;
}

// The innermost label may be in front of the name.
std::string GpuNames::fold_prefix(const model::GpuSpan& span) const {
  std::string_view label = span.labels.substr(0, span.labels.size() - 1);
  label.remove_prefix(label.rfind(capture::kLabelSeparator) + 1);
  if (!span.name.starts_with(std::string(label) + ": ")) return std::string(span.name);
  return std::string(fold_label(label)).append(span.name.substr(label.size()));
}

std::string_view GpuNames::name_of(const model::GpuSpan& span) const {
  return names_.at({span.kind, span.name});
}

std::string_view GpuNames::labels_of(const model::GpuSpan& span) {
  if (numbered_labels_.empty() || span.labels.empty()) return span.labels;
  const auto [entry, is_new] = paths_.try_emplace(span.labels);
  if (!is_new) return entry->second;
  for (const std::string_view label :
       split(span.labels.substr(0, span.labels.size() - 1), capture::kLabelSeparator)) {
    entry->second.append(fold_label(label)).push_back(capture::kLabelSeparator);
  }
  return entry->second;
}

}  // namespace framelens::analysis
