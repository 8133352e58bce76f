#include <memory>

#include "capture/magic.h"
#include "cli/capture_input.h"
#include "cli/frame_arguments.h"
#include "cli/output.h"
#include "cli/values.h"
#include "exports/export.h"

namespace framelens::cli {
namespace {

struct ExportOptions {
  std::string path;
  std::string output;
  const exports::Format* format = nullptr;
  std::optional<exports::Stacks> stacks;
  std::vector<std::string> region_files;
  analysis::Request request;
};

Status check_export_usage(const ExportOptions& options) {
  if (options.output != "-" && capture::starts_as_capture(options.output))
    return fail("{} is a capture, and would be lost: choose another -o", printable(options.output));
  if (options.format == nullptr)
    return fail("the ending of {} tells no format: give --format", printable(options.output));
  if (options.stacks && !options.format->has_stacks)
    return fail("--stacks does not go with {}, which holds all of them", options.format->name);
  return check_frame_arguments(options.request);
}

int run_export(ExportOptions options) {
  if (options.format == nullptr) options.format = exports::format_for_path(options.output);
  if (const Status status = check_export_usage(options); !status)
    return usage_error("export", status.error().message);
  if (const Status status = read_regions(options.region_files, options.request); !status)
    return failure(status.error());
  const auto capture = load_capture(options.path, model::Spans::kEverything);
  if (!capture) return failure(capture.error());
  const auto query = analysis::Query::resolve(*capture, options.request);
  if (!query) return failure(fail("{}: {}", printable(options.path), query.error().message));
  const auto what = export_file({*query, options.path, options.stacks}, *options.format,
                                options.output == "-" ? "/dev/stdout" : options.output);
  if (!what) return failure(what.error());
  say(fmt::format("wrote {} to {}", *what,
                  options.output == "-" ? "stdout" : printable(options.output)));
  return 0;
}

}  // namespace

Command export_command() {
  const auto options = std::make_shared<ExportOptions>();
  std::string footer = "Formats, which the ending of OUT tells:\n";
  std::vector<std::pair<std::string, const exports::Format*>> formats;
  for (const exports::Format& format : exports::all_formats()) {
    footer +=
        fmt::format("  {:<12} {:<9} {}\n", format.name, format.endings[0], format.description);
    formats.emplace_back(format.name, &format);
  }
  using enum Argument::Count;
  using enum exports::Stacks;
  Command command{
      .name = "export",
      .summary = "Write a capture in another tool's format, or as a page",
      .footer = footer +
                "\nExamples:\n  framelens export race.flens -o race.html\n"
                "  framelens export race.flens --frame 87 -o hitch.svg",
      .arguments =
          {
              {"FILE", "FILE", "A capture", set_text(options->path), kRequired},
              {"-o,--output", "OUT", "Where to write, or - for stdout", set_text(options->output),
               kRequired},
              {"--format", "FORMAT", "One of the formats below",
               set_choice(options->format, formats)},
              {"--stacks", "KIND", "samples, calls or zones; by default the first that there are",
               set_choice(options->stacks,
                          {{"samples", kSamples}, {"calls", kCalls}, {"zones", kZones}})},
              thread_argument(options->request),
              budget_argument(options->request),
              regions_argument(options->region_files),
          },
      .run = [options] { return run_export(*options); }};
  add_frame_arguments(options->request, command.arguments);
  return command;
}

}  // namespace framelens::cli
