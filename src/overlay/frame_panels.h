// What the GPU and the threads did in the latest frames of a capture.
#pragma once

#include "analysis/bottleneck.h"
#include "overlay/readout.h"

namespace framelens::overlay {

// Fills in the limit, the GPU's steps and the threads. The query's selected time must be whole.
void describe_frames(const analysis::Query& query, const analysis::ThreadLoads& loads,
                     Findings& findings);

}  // namespace framelens::overlay
