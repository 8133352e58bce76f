// Programs that none of our libraries can be loaded into.
#pragma once

#include <vector>

#include "model/capture.h"

namespace framelens::analysis {

struct Uninstrumented {
  uint32_t pid;
  std::string_view program;
  std::string_view why;  // "32-bit" or "static"
};

// It is judged by what each program mapped, so it needs samples or context switches.
std::vector<Uninstrumented> uninstrumented_programs(const model::Capture& capture);

}  // namespace framelens::analysis
