// In words: what was hooked, what was not and why, and what the hooks cost.
#pragma once

#include "analysis/source_status.h"

namespace framelens::analysis {

bool has_hooks(const model::Capture& capture);

// What a timed call takes longer: the median over the threads, or 0 if there are none.
int64_t hook_cost_ns(const model::Calls& calls);

void describe_hooks(const model::Capture& capture, SourceStatus& status);

// A word for scripts, and a sentence with the remedy.
struct Reason {
  std::string_view word;
  std::string_view detail;
};
Reason reason_of(capture::ModuleHooks state);
Reason reason_of(capture::Unhooked reason);
Reason reason_of(capture::Timing timing);

}  // namespace framelens::analysis
