#include "cli/capture_input.h"

#include <climits>

#include "cli/output.h"
#include "cli/values.h"
#include "regions/region_file.h"

namespace framelens::cli {

Argument budget_argument(analysis::Request& request) {
  return {"--budget", "TIME", "Also take frames longer than this for hitches: 16.6ms or 60fps",
          set_frame_time(request.budget_ns)};
}

Argument regions_argument(std::vector<std::string>& files) {
  return {
      "--regions", "XML",
      "A Regions of Interest file; may be repeated. Without one, Start and Stop opcodes pair up",
      add_text(files), Argument::Count::kRepeated};
}

Argument series_argument(analysis::Request& request) {
  return {"--series", "N", "Whose frames, if sources lists several; 0 by default",
          set_integer(request.series, 0, INT_MAX)};
}

Argument thread_argument(analysis::Request& request) {
  return {"--thread", "TID|GLOB", "Only this thread, or those so named", set_text(request.thread)};
}

Status read_regions(const std::vector<std::string>& files, analysis::Request& request) {
  if (files.empty()) return {};
  auto definitions = regions::read_region_files(files);
  if (!definitions) return definitions.error();
  for (const std::string& warning : definitions->warnings) say("warning: " + warning);
  request.definitions = std::make_shared<regions::Definitions>(std::move(*definitions));
  return {};
}

Result<model::Capture> load_capture(const std::string& path, model::Spans spans) {
  auto capture = model::load(path, spans);
  if (capture) warn_of_problems(path, *capture);
  return capture;
}

void warn_of_problems(const std::string& path, const model::Capture& capture) {
  for (const std::string& problem : capture.problems)
    say(fmt::format("warning: {}: {}", printable(path), problem));
}

}  // namespace framelens::cli
