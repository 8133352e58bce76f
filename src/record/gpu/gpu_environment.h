// Makes a game that is about to be started time its GPU work.
#pragma once

#include "record/gpu/options.h"
#include "record/gpu/vulkan_environment.h"

namespace framelens::record {

// `install_prefix` is the folder that holds bin/, lib/ and share/. On failure, whatever could be
// enabled still is.
Status enable_gpu_timing(const GpuOptions& options, const std::string& install_prefix,
                         Environment& environment);

}  // namespace framelens::record
