// Gives one name to work whose own differs from frame to frame, so that it adds up.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/gpu.h"

namespace framelens::analysis {

// "Frame 15: shader fb76f202 913x1x1" becomes "Frame N: shader fb76f202 NxNxN", if the capture has
// many labels that differ only in their last number, and many sizes for that shader.
class GpuNames {
 public:
  explicit GpuNames(const model::Gpu& gpu);

  // Both stay valid as long as this does.
  std::string_view name_of(const model::GpuSpan& span) const;
  std::string_view labels_of(const model::GpuSpan& span);

 private:
  std::string_view fold_label(std::string_view label) const;
  std::string fold_prefix(const model::GpuSpan& span) const;

  std::map<std::string, std::string, std::less<>> numbered_labels_;  // By their text before it.
  std::map<std::pair<capture::GpuKind, std::string_view>, std::string> names_;
  std::map<std::string_view, std::string> paths_;
};

}  // namespace framelens::analysis
