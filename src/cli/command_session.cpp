#include <unistd.h>

#include <memory>

#include "base/file.h"
#include "cli/output.h"
#include "cli/record_arguments.h"
#include "cli/session_output.h"
#include "cli/system_arguments.h"
#include "cli/values.h"
#include "session/guid_file.h"

namespace framelens::cli {
namespace {

using excerpt::AtLimit;
using Count = Argument::Count;

struct Request {
  int64_t timeout() const { return timeout_ns.value_or(session::kDefaultTimeoutNs); }

  session::Options options;
  std::optional<int64_t> timeout_ns;
  std::optional<AtLimit> at_limit;
  record::ProviderRule filter;  // What goes with every provider.
  Format format = Format::kText;
};

void add(Command& command, const std::vector<Argument>& arguments) {
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
}

Command named_command(std::string_view verb, std::string summary, std::string footer,
                      Request& request) {
  return {.name = fmt::format("session {}", verb),
          .summary = std::move(summary),
          .footer = std::move(footer),
          .arguments = {
              {"NAME", "NAME", "The session", set_text(request.options.name), Count::kRequired}}};
}

Argument timeout_argument(Request& request) {
  return {"--timeout", "S", "How long to wait for the processes' callbacks; 10 by default",
          set_seconds(request.timeout_ns, true)};
}

Argument provider_argument(std::string names, std::string help, Request& request) {
  const auto take = [&request](const std::string& text) -> Status {
    auto rule = record::ProviderRule::parse(text);
    if (rule) request.options.providers.push_back(std::move(*rule));
    return rule ? Status() : rule.error();
  };
  return {std::move(names), "NAME|GUID[:KEYWORDS[:LEVEL]]", std::move(help), take,
          Count::kRepeated};
}

Setter set_event_ids(record::ProviderRule& filter, bool excludes) {
  return [&filter, excludes](const std::string& text) -> Status {
    if (!filter.event_ids.empty()) return fail("give either the ids to take or those to leave out");
    filter.excludes_ids = excludes;
    for (const std::string_view word : split(text, ',')) {
      const auto id = session::parse_windows_number(word);
      if (!id || *id > UINT16_MAX) return fail("give ids from 0 to 65535, such as 101,102");
      filter.event_ids.push_back(static_cast<uint16_t>(*id));
    }
    const size_t count = filter.event_ids.size();
    if (count > 0 && count <= session::kMostEventIds) return {};
    return fail("give from 1 to {} ids", session::kMostEventIds);
  };
}

std::vector<Argument> filter_arguments(Request& request) {
  const auto set_mask = [&request](const std::string& text) -> Status {
    const auto mask = session::parse_windows_number(text);
    request.filter.match_any = request.filter.match_all = mask.value_or(0);
    return mask ? Status() : fail("give a mask of keywords, such as 0x12");
  };
  const auto add_pid = [&request](const std::string& text) {
    return set_integer(request.options.pids.emplace_back(), 1, 1 << 22)(text);
  };
  const auto add_executable = [&request](const std::string& glob) {
    request.options.executables.push_back(glob);
    return session::check_executables({glob});
  };
  return {
      provider_argument("--provider", "Take its events, or with '*' all; may be repeated", request),
      {"--match-all", "MASK", "Only events with all of these keywords, or with none", set_mask},
      {"--event-ids", "ID,...", "Only these events", set_event_ids(request.filter, false)},
      {"--exclude-event-ids", "ID,...", "All but these", set_event_ids(request.filter, true)},
      {"--pid", "PID", "Only this process and its descendants; may be repeated", add_pid,
       Count::kRepeated},
      {"--exe", "GLOB", "Only processes of this name; may be repeated", add_executable,
       Count::kRepeated},
  };
}

void apply_filter(Request& request) {
  for (record::ProviderRule& rule : request.options.providers) {
    if (rule.match_any == 0) rule.match_any = request.filter.match_any;
    rule.match_all = request.filter.match_all;
    rule.event_ids = request.filter.event_ids;
    rule.excludes_ids = request.filter.excludes_ids;
    rule.processes = request.filter.processes;
  }
}

int run_start(Request& request) {
  session::Options& options = request.options;
  options.limit.action =
      request.at_limit.value_or(options.in_memory ? AtLimit::kWrap : AtLimit::kStop);
  if (options.in_memory && options.limit.bytes == 0)
    options.limit.bytes = session::kDefaultMemoryBytes;
  const Status usable = session::check(options);
  if (!usable) return usage_error("session start", usable.error().message);
  if (options.providers.empty() &&
      (request.filter.match_all != 0 || !request.filter.event_ids.empty())) {
    return usage_error("session start", "a filter of events needs --provider");
  }
  apply_filter(request);
  const int status = tell(session::start(options, request.timeout()));
  if (status == 0 && options.providers.empty()) {
    say("it takes no provider's events until one is named to 'framelens session enable'");
  }
  return status;
}

Command provider_command(std::string_view verb, std::string summary,
                         decltype(session::disable)* act) {
  const auto request = std::make_shared<Request>();
  Command command = named_command(
      verb, std::move(summary),
      fmt::format("Example:\n  framelens session {} ai --provider My-Game", verb), *request);
  add(command, {provider_argument("PROVIDER", "The same as --provider", *request),
                provider_argument("--provider", "Which; may be repeated. All by default", *request),
                timeout_argument(*request)});
  command.run = [request, act] {
    return tell(act(request->options.name, request->options.providers, request->timeout()));
  };
  return command;
}

}  // namespace

Command session_command() {
  return {.name = "session",
          .summary = "Record in the background, games that run already or start later",
          .footer =
              "Example:\n  framelens session start ai --provider My-Game\n"
              "  framelens session stop ai"};
}

Command session_start_command() {
  const auto request = std::make_shared<Request>();
  session::Options& options = request->options;
  Command command = named_command(
      "start", "Start recording in the background",
      "It records your processes that have the SDK, now and as they start, or those that --pid\n"
      "and --exe name.\n\nExamples:\n"
      "  framelens session start ai -o ai.flens --provider My-Game:0x4:info\n"
      "  framelens session start soak --exe game --max-size 200M --at-limit wrap",
      *request);
  add(command,
      {{"-o,--output", "FILE", "Where to write; NAME.flens by default", set_text(options.output)},
       {"--append", "", "Add to the capture that is there", set_flag(options.appends, true)},
       {"--memory", "", "Keep the newest records in memory, until 'session flush -o'",
        set_flag(options.in_memory, true)},
       {"--max-size", "BYTES", "The most that the file may hold",
        set_bytes(options.limit.bytes, excerpt::kSmallestLimit, size_t{1} << 40)},
       {"--at-limit", "stop|wrap|new-file", "What happens then; stop by default",
        set_choice(
            request->at_limit,
            {{"stop", AtLimit::kStop}, {"wrap", AtLimit::kWrap}, {"new-file", AtLimit::kNewFile}})},
       {"--duration", "S", "Stop after S seconds", set_seconds(options.duration_ns, false)}});
  add(command, filter_arguments(*request));
  add(command, source_arguments(options.wait_when_full, options.ring_bytes, options.sampling));
  add_system_arguments(options.sampling, command.arguments);
  add(command, {timeout_argument(*request)});
  command.run = [request] { return run_start(*request); };
  return command;
}

Command session_stop_command() {
  const auto request = std::make_shared<Request>();
  Command command = named_command("stop", "Disable its providers, and close its file",
                                  "Example:\n  framelens session stop ai", *request);
  add(command, {timeout_argument(*request)});
  command.run = [request] {
    return tell(session::stop(request->options.name, request->timeout()));
  };
  return command;
}

Command session_enable_command() {
  const auto request = std::make_shared<Request>();
  Command command = named_command(
      "enable", "Take a provider's events, or change its filter",
      "Example:\n  framelens session enable ai --provider My-Game:0x6:verbose", *request);
  add(command, {provider_argument("PROVIDER", "The same as --provider", *request)});
  add(command, filter_arguments(*request));
  add(command, {timeout_argument(*request)});
  command.run = [request] {
    const session::Options& options = request->options;
    if (options.providers.empty()) return usage_error("session enable", "name a provider");
    request->filter.processes = session::invitation_for(options.pids, options.executables);
    apply_filter(*request);
    return tell(session::enable(options.name, options.providers, request->timeout()));
  };
  return command;
}

Command session_disable_command() {
  return provider_command("disable", "Take a provider's events no more", session::disable);
}

Command session_capture_state_command() {
  return provider_command("capture-state", "Have providers write events that tell their state",
                          session::capture_state);
}

Command session_flush_command() {
  const auto request = std::make_shared<Request>();
  Command command =
      named_command("flush", "Bring its file up to date, or save a copy",
                    "Example:\n  framelens session flush ai -o so-far.flens", *request);
  add(command, {{"-o,--output", "FILE", "Also write a closed copy here",
                 set_text(request->options.output)}});
  command.run = [request] {
    return tell(session::flush(request->options.name, request->options.output));
  };
  return command;
}

Command session_list_command() {
  const auto request = std::make_shared<Request>();
  const auto name = std::make_shared<std::optional<std::string>>();
  return {.name = "session list",
          .summary = "List your sessions",
          .footer = "Example:\n  framelens session list --format json",
          .arguments = {{"NAME", "NAME", "Only this one", set_text(*name)},
                        format_argument(request->format)},
          .run = [request, name] { return print_sessions(*name, request->format); }};
}

Command session_providers_command() {
  const auto request = std::make_shared<Request>();
  return {.name = "session providers",
          .summary = "List the providers of your running processes",
          .footer = "Example:\n  framelens session providers",
          .arguments = {format_argument(request->format), timeout_argument(*request)},
          .run = [request] { return print_providers({}, request->timeout(), request->format); }};
}

}  // namespace framelens::cli
