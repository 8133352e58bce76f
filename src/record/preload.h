// Puts a library of ours into a game that is about to be started.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "record/gpu/vulkan_environment.h"

namespace framelens::record {

// Adds the file `name` in `folder` to the end of LD_PRELOAD, so that the user's libraries see the
// game's calls and not ours. One of that name from an outer recording is replaced. On failure
// `environment` is as it was.
Status add_preload(std::string folder, std::string_view name, Environment& environment);

}  // namespace framelens::record
