// The flags with which report, export, diff and check choose frames.
#pragma once

#include "analysis/query.h"
#include "cli/command.h"

namespace framelens::cli {

void add_frame_arguments(analysis::Request& request, std::vector<Argument>& arguments);
Status check_frame_arguments(const analysis::Request& request);

}  // namespace framelens::cli
