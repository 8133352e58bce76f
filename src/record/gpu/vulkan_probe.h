// Tries Vulkan as a recorded game would meet it.
#pragma once

#include <vector>

#include "record/diagnosis.h"

namespace framelens::record {

// Runs in a child process, since a driver may crash or hang. Needs this process to have one thread.
std::vector<Finding> probe_vulkan();

}  // namespace framelens::record
