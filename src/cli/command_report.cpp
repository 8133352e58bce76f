#include <unistd.h>

#include <algorithm>
#include <climits>
#include <memory>

#include "analysis/event_filter.h"
#include "analysis/region_selection.h"
#include "analysis/views.h"
#include "cli/capture_input.h"
#include "cli/event_arguments.h"
#include "cli/frame_arguments.h"
#include "cli/output.h"
#include "cli/values.h"
#include "regions/region_file.h"

namespace framelens::cli {
namespace {

using analysis::SampleGrouping;

struct ReportOptions {
  std::string path;
  const analysis::View* view = analysis::find_view("summary");
  Format format = Format::kText;
  std::optional<size_t> top;
  std::vector<std::string> region_files;
  analysis::Request request;
};

bool can_group(std::string_view view, SampleGrouping grouping) {
  return grouping == SampleGrouping::kFunction || view == "samples" ||
         (view == "functions" && grouping == SampleGrouping::kThread) ||
         (view == "callgraph" && grouping == SampleGrouping::kTopDown);
}

Status check_usage(const analysis::View& view, const analysis::Request& request) {
  if (!can_group(view.name, request.grouping)) {
    return fail(
        "--by goes with the samples view; functions takes --by thread, and callgraph --by "
        "top-down");
  }
  if (request.function && std::ranges::count(view.sources, capture::source::kFunctions) == 0) {
    return fail("--function goes with the views of hooked functions");
  }
  if (request.shader && !view.name.starts_with("shader") && !view.name.starts_with("wave")) {
    return fail("--shader goes with the views of shaders and waves");
  }
  if (request.budget_ns && !view.name.starts_with("hitch") && view.name != "summary" &&
      view.name != "story") {
    return fail("--budget goes with the summary and the views of hitches");
  }
  if (Status status = check_frame_arguments(request); !status) return status;
  if (!request.regions.empty() && !analysis::can_select_regions(view.name, request)) {
    return fail("--region does not go with the {} view: try samples, threads, zones or callgraph",
                view.name);
  }
  return check_event_arguments(request.events, view.name);
}

model::Spans spans_for(const ReportOptions& options) {
  using enum model::Spans;
  const model::Spans spans = options.view->spans;
  if (options.request.events.plots.empty() && options.request.regions.empty()) return spans;
  return spans == kWithCalls ? kEverything : kWithEvents;
}

int run(ReportOptions options) {
  analysis::Request& request = options.request;
  if (const Status status = check_usage(*options.view, request); !status) {
    return usage_error("report", status.error().message);
  }
  request.top = options.top.value_or(options.format == Format::kText ? kTextRows : 0);
  if (const Status status = read_regions(options.region_files, request); !status)
    return failure(status.error());
  if (request.definitions && request.regions.empty() &&
      !analysis::shows_regions(options.view->name)) {
    say(fmt::format(
        "--regions changes nothing in the {} view: add --region, or see the regions view",
        options.view->name));
  }
  const auto capture = load_capture(options.path, spans_for(options));
  if (!capture) return failure(capture.error());
  const std::string name = printable(options.path);
  const auto query = analysis::Query::resolve(*capture, request);
  if (!query) return failure(fail("{}: {}", name, query.error().message));
  if (const Status status = check_event_request(*capture, request.events); !status) {
    return failure(fail("{}: {}", name, status.error().message));
  }

  analysis::Table table = run_view(*options.view, *query);
  // The warnings belong with the result too, unless both land on one screen or stream.
  if (options.format == Format::kJson ||
      (options.format == Format::kText && isatty(STDOUT_FILENO) == 0)) {
    auto warnings =
        request.definitions ? request.definitions->warnings : std::vector<std::string>();
    warnings.insert(warnings.end(), capture->problems.begin(), capture->problems.end());
    table.notes.insert(table.notes.begin(), warnings.begin(), warnings.end());
  }
  return print_table(table, options.format);
}

}  // namespace

Command report_command() {
  const auto options = std::make_shared<ReportOptions>();
  analysis::Request& request = options->request;
  std::string footer = "Views:\n";
  std::vector<std::pair<std::string, const analysis::View*>> views;
  for (const analysis::View& view : analysis::all_views()) {
    footer += fmt::format("  {:<14} {}\n", view.name, view.description);
    views.emplace_back(view.name, &view);
  }
  Command command{
      .name = "report",
      .summary = "Print a view of a capture",
      .footer = footer +
                "\nExamples:\n  framelens report race.flens\n"
                "  framelens report race.flens hitches --frame 87\n"
                "  framelens report race.flens samples --frame 87 --by top-down\n"
                "  framelens report race.flens samples --regions game.regions.xml --region Physics",
      .arguments =
          {
              {"FILE", "FILE", "A capture", set_text(options->path), Argument::Count::kRequired},
              {"VIEW", "VIEW", "One of the views below; summary by default",
               set_choice(options->view, views)},
              format_argument(options->format),
              budget_argument(request),
              thread_argument(request),
              regions_argument(options->region_files),
              {"--region", "GLOB",
               "Only what ran inside the regions or instances so named; may be repeated",
               add_text(request.regions), Argument::Count::kRepeated},
              {"--function", "GLOB",
               "Only these hooked or inlined functions; for callgraph, their callers and callees",
               set_text(request.function)},
              {"--shader", "GLOB",
               "Only the shaders of this name or hash; for waves, of this pipeline",
               set_text(request.shader)},
              {"--top", "N", "The first N rows, or all with 0; text shows 40",
               set_integer(options->top, 0, INT_MAX)},
              {"--by", "GROUPING",
               "For samples: function, top-down, bottom-up, thread or line. For functions: thread. "
               "For callgraph: top-down",
               set_choice(request.grouping, {{"function", SampleGrouping::kFunction},
                                             {"top-down", SampleGrouping::kTopDown},
                                             {"bottom-up", SampleGrouping::kBottomUp},
                                             {"thread", SampleGrouping::kThread},
                                             {"line", SampleGrouping::kLine}})},
          },
      .run = [options] { return run(*options); }};
  add_frame_arguments(request, command.arguments);
  add_event_arguments(request.events, command.arguments);
  return command;
}

}  // namespace framelens::cli
