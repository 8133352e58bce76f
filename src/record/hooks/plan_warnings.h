// Says where the hooks will give less than the user asked for.
#pragma once

#include "record/hooks/hooked_module.h"

namespace framelens::record {

std::vector<std::string> plan_warnings(const HookOptions& options, const HookedModule& module);

// One for each glob in `unmatched`.
std::vector<std::string> unmatched_glob_warnings(const HookOptions& unmatched);

}  // namespace framelens::record
