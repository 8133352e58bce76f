// How the commands that show a capture read it, and the flags that they share for that.
#pragma once

#include "analysis/query.h"
#include "cli/command.h"

namespace framelens::cli {

Argument budget_argument(analysis::Request& request);
Argument regions_argument(std::vector<std::string>& files);
Argument series_argument(analysis::Request& request);
Argument thread_argument(analysis::Request& request);

// Both say their warnings. Without files, the request stays as it is.
Status read_regions(const std::vector<std::string>& files, analysis::Request& request);
Result<model::Capture> load_capture(const std::string& path, model::Spans spans);

void warn_of_problems(const std::string& path, const model::Capture& capture);

}  // namespace framelens::cli
