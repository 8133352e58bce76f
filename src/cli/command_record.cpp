#include <unistd.h>

#include <filesystem>
#include <memory>

#include "analysis/views.h"
#include "base/file.h"
#include "cli/live_viewer.h"
#include "cli/output.h"
#include "cli/overlay_arguments.h"
#include "cli/record_arguments.h"
#include "cli/values.h"
#include "record/recorder.h"

namespace framelens::cli {
namespace {

// Beyond this the closing summary takes the recorder's totals instead of loading every zone, so
// that neither its time nor its memory grows with the capture.
constexpr uint64_t kMostZonesLoaded = 500'000;

void print_summary(const std::string& path, uint64_t zones) {
  const auto capture = model::load(
      path, zones <= kMostZonesLoaded ? model::Spans::kLoad : model::Spans::kTotalsOnly);
  if (!capture) return say(capture.error().message);
  const auto query = analysis::Query::resolve(*capture, {});
  (void)write_all(STDERR_FILENO,
                  text_for(STDERR_FILENO, run_view(*analysis::find_view("summary"), *query)));
  say(fmt::format("wrote {}; see more with: framelens report {} VIEW",
                  format_bytes(capture->file_bytes), printable(shell_words({&path, 1}))));
}

struct RecordRequest {
  record::Options options;
  bool has_viewer = false;
  bool has_overlay = false;
  OverlayFlags overlay;
};

int run(const RecordRequest& request) {
  record::Options options = request.options;
  if (options.command.empty() == (options.pid == 0)) {
    return usage_error("record", "give either -- COMMAND or --pid PID");
  }
  if (request.has_overlay || request.overlay.any_given()) {
    auto settings = request.overlay.resolve();
    if (!settings) return failure(settings.error());
    options.overlay = std::move(*settings);
  }
  if (const Status status = check_record_arguments(options); !status)
    return usage_error("record", status.error().message);
  if (request.has_viewer && options.flight.last_ns) {
    return usage_error("record",
                       "--view follows a growing file, and --last writes none: view a saved one");
  }
  std::optional<LiveViewer> viewer;
  if (request.has_viewer) {
    const std::string path = options.output.value_or(record::kDefaultOutput);
    std::error_code error;
    if (std::filesystem::is_other(path, error))
      return usage_error("record", "--view needs a plain file for -o");
    viewer.emplace(path);
    options.on_start = [&] { viewer->show(); };
  }
  const auto recording = record::record(options);
  if (!recording) return failure(recording.error());
  if (recording->path) print_summary(*recording->path, recording->zones);
  if (viewer) viewer->wait();
  return recording->exit_status;
}

}  // namespace

Command record_command() {
  const auto request = std::make_shared<RecordRequest>();
  record::Options* const options = &request->options;
  Command command{
      .name = "record",
      .summary = "Record a game: framelens record [OPTIONS] (-- COMMAND... | --pid PID)",
      .footer =
          "The game keeps its stdin and stdout, and its exit status becomes this command's.\n\n"
          "Examples:\n"
          "  framelens record -o race.flens -- supertuxkart --render-driver=vulkan\n"
          "  framelens record --callgraph='World::update' -- ./game\n"
          "  framelens record --last 30 --save-over 50ms -- ./game\n"
          "  framelens record --pid 4242 --duration 10",
      .arguments =
          {
              {"-o,--output", "FILE", "Where to write; capture.flens by default",
               set_text(options->output)},
              {"--pid", "PID", "Record a process that is already running",
               set_integer(options->pid, 1, 1 << 22)},
              {"--view", "", "Follow the recording in the browser",
               set_flag(request->has_viewer, true)},
              {"--overlay", "", "Show the overlay in the game's windows; the next flags imply it",
               set_flag(request->has_overlay, true)},
          },
      .trailing_words = &options->command,
      .run = [request] { return run(*request); }};
  request->overlay.add_arguments("--overlay-", command.arguments);
  add_record_arguments(*options, command.arguments);
  return command;
}

}  // namespace framelens::cli
