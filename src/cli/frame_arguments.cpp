#include "cli/frame_arguments.h"

#include "cli/capture_input.h"
#include "cli/values.h"

namespace framelens::cli {

void add_frame_arguments(analysis::Request& request, std::vector<Argument>& arguments) {
  arguments.insert(
      arguments.end(),
      {
          {"--frame", "N|N-M", "Only this frame, or these", set_range(request.frames)},
          {"--from", "S", "Only from S seconds after the start",
           set_seconds(request.from_ns, true)},
          {"--to", "S", "Only up to S seconds after the start", set_seconds(request.to_ns, false)},
          series_argument(request),
      });
}

Status check_frame_arguments(const analysis::Request& request) {
  if (request.to_ns && *request.to_ns <= request.from_ns.value_or(0))
    return fail("--to must be later than --from");
  return {};
}

}  // namespace framelens::cli
