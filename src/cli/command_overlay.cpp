#include <memory>

#include "cli/output.h"
#include "cli/overlay_arguments.h"
#include "cli/record_arguments.h"
#include "cli/values.h"
#include "overlay/remote.h"
#include "record/recorder.h"

namespace framelens::cli {
namespace {

struct OverlayRequest {
  record::Options options;
  OverlayFlags flags;
  std::optional<overlay::Action> action;
  int pid = 0;
  Format format = Format::kText;
  bool starts_one = false;  // A flag was given that only a new overlay takes.
};

// The game pays only for what can be shown. `record --overlay` keeps every source.
void drop_unshown_sources(const overlay::Settings& settings, record::Options& options) {
  using enum overlay::Panel;
  if (!settings.may_show(kHitch) && !settings.may_show(kThreads)) {
    options.sampling.samples = options.sampling.switches = false;
  }
  if (!settings.may_show(kGpu) && options.gpu.counts == record::GpuCounts::kPasses)
    options.gpu.counts = record::GpuCounts::kOff;
}

int start_overlay(const OverlayRequest& request) {
  if (request.pid != 0)
    return usage_error("overlay", "--pid chooses a running overlay, for an action such as cycle");
  auto settings = request.flags.resolve();
  if (!settings) return failure(settings.error());
  record::Options options = request.options;
  drop_unshown_sources(*settings, options);
  options.overlay = std::move(*settings);
  options.flight.last_ns = options.flight.kept_ns();
  options.flight.saves_the_end = false;
  if (const Status status = check_record_arguments(options); !status)
    return usage_error("overlay", status.error().message);
  const auto recording = record::record(options);
  return recording ? recording->exit_status : failure(recording.error());
}

int control_overlay(const OverlayRequest& request) {
  if (request.starts_one) return usage_error("overlay", "an action takes only --pid and --format");
  const auto answer = overlay::ask_overlay(*request.action, request.pid);
  if (!answer) return failure(answer.error());
  if (request.action == overlay::Action::kSave) return print_result(*answer + "\n");
  if (request.action != overlay::Action::kStatus) return 0;
  analysis::Table table{.columns = {{"topic"}, {"text", analysis::Style::kProse}},
                        .view = "overlay status",
                        .has_headings = false};
  for (const std::string_view line : split(*answer, '\n')) {
    const size_t tab = line.find('\t');
    if (tab != std::string_view::npos)
      table.rows.push_back({line.substr(0, tab), line.substr(tab + 1)});
  }
  return print_table(table, request.format);
}

int run_overlay(const OverlayRequest& request) {
  if (request.options.command.empty() != request.action.has_value())
    return usage_error("overlay", "give either -- COMMAND or an action, such as cycle");
  return request.action ? control_overlay(request) : start_overlay(request);
}

}  // namespace

Command overlay_command() {
  const auto request = std::make_shared<OverlayRequest>();
  std::vector<std::pair<std::string, std::optional<overlay::Action>>> actions;
  actions.reserve(overlay::kActionNames.size());
  for (const std::string_view name : overlay::kActionNames)
    actions.emplace_back(name, static_cast<overlay::Action>(actions.size()));
  Setter set_action = set_choice(request->action, actions);
  set_action.target<Choice>()->other_remedy = "put -- before the game's command";
  Command command{
      .name = "overlay",
      .summary =
          "Show why frames are slow, in the game: framelens overlay (-- COMMAND... | ACTION)",
      .footer =
          "Nothing is saved until you ask. Shift+F6 steps through compact, full and hidden, "
          "Shift+F7\n"
          "freezes the overlay, and Shift+F8 saves the last 30 seconds, or those of --last.\n\n"
          "Actions, for an overlay that is running:\n"
          "  cycle, compact, full, hidden   Change its mode\n"
          "  freeze, resume                 Hold its picture, or let it go on\n"
          "  save                           Save the last seconds, and print the file's path\n"
          "  status                         Print what it knows\n\n"
          "Examples:\n"
          "  framelens overlay -- ./game\n"
          "  framelens overlay --position top-right --mode compact -o race.flens -- ./game\n"
          "  framelens overlay save",
      .arguments = {{"ACTION", "ACTION", "What a running overlay is to do", set_action},
                    {"--pid", "PID", "Which overlay, by its own or its game's process",
                     set_integer(request->pid, 1, 1 << 22)},
                    format_argument(request->format)},
      .trailing_words = &request->options.command,
      .run = [request] { return run_overlay(*request); }};
  std::vector<Argument> starting{{"-o,--output", "FILE",
                                  "Saves are numbered after it; capture.flens by default",
                                  set_text(request->options.output)}};
  request->flags.add_arguments("--", starting);
  add_record_arguments(request->options, starting);
  for (Argument& argument : starting) {
    argument.set = [set = argument.set, &given = request->starts_one](const std::string& text) {
      given = true;
      return set(text);
    };
    command.arguments.push_back(std::move(argument));
  }
  return command;
}

}  // namespace framelens::cli
