#pragma once

#include "analysis/source_status.h"

namespace framelens::analysis {

// Adds to the GPU source's status the devices, the mode, and the work that has no time.
void describe_gpu_work(const model::Capture& capture, SourceStatus& status);

}  // namespace framelens::analysis
