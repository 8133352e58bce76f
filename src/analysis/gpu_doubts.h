// What a view must say beside GPU times that cannot be trusted.
#pragma once

#include <string>
#include <vector>

#include "analysis/table.h"
#include "model/gpu.h"

namespace framelens::analysis {

// The Trust of several times.
class GpuDoubts {
 public:
  GpuDoubts() = default;
  explicit GpuDoubts(model::Trust trust) { add(trust); }

  void add(model::Trust trust) { seen_ |= 1U << static_cast<unsigned>(trust); }
  void add(const GpuDoubts& other) { seen_ |= other.seen_; }

  // Unknown if some are untested and none is known to be wrong.
  Cell reliable() const;

  // Adds a sentence with the remedy for each doubt.
  void explain(std::vector<std::string>& notes) const;
  // Those of the times that are not reliable, each on one line of a summary.
  std::vector<std::string> in_brief() const;

 private:
  bool has(model::Trust trust) const { return (seen_ >> static_cast<unsigned>(trust) & 1) != 0; }

  unsigned seen_ = 0;
};

bool is_isolated(const model::Gpu& gpu);

inline constexpr std::string_view kIsolationNote =
    "--gpu isolated ran one piece of GPU work at a time, so frames may be slower than without it";

}  // namespace framelens::analysis
