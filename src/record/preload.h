// Puts a library of ours into a game that is about to be started.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "record/gpu/vulkan_environment.h"

namespace framelens::record {

enum class PreloadPlace {
  kFirst,  // Only a sanitizer stays in front of it.
  kLast,   // The user's libraries see the game's calls and not ours.
};

// Adds the file `name` in `folder` to LD_PRELOAD. One of that name from an outer recording is
// replaced, since one serves every session. On failure `environment` is as it was.
Status add_preload(std::string folder, std::string_view name, PreloadPlace place,
                   Environment& environment);

}  // namespace framelens::record
