// Makes the Vulkan loader put the framelens layer into a game that is about to be started.
#pragma once

#include <map>
#include <string>

#include "base/result.h"

namespace framelens::record {

using Environment = std::map<std::string, std::string>;

// Edits `environment` so that the layer under `install_prefix`, the folder that holds bin/, lib/
// and share/, is loaded above every explicit layer. The user's own layers and search paths stay in
// effect, and a second call changes nothing. On failure `environment` is as it was.
Status enable_vulkan_layer(const std::string& install_prefix, Environment& environment);

}  // namespace framelens::record
