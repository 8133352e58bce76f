#include <CLI/CLI.hpp>

#include <algorithm>

#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"

namespace framelens::cli {
namespace {

void add_argument(CLI::App& app, const Argument& argument) {
  if (argument.value.empty()) {
    app.add_flag_callback(
           argument.names, [&argument] { (void)argument.set({}); }, argument.help)
        ->disable_flag_override();
    return;
  }
  const auto take = [&argument](const CLI::results_t& values) {
    for (const std::string& value : values) {
      const Status status = argument.set(value);
      if (status) continue;
      const std::string name = argument.names.substr(argument.names.rfind(',') + 1);
      throw CLI::ValidationError(fmt::format("{} '{}'", name, printable(value)),
                                 status.error().message);
    }
    return true;
  };
  CLI::Option* option = app.add_option(argument.names, take, argument.help);
  option->type_name(argument.is_positional() ? "" : argument.value);
  if (argument.count == Argument::Count::kRepeatedOrAll) {
    option->take_all()->type_name(fmt::format("[={}]", argument.value));
  }
  option->required(argument.count == Argument::Count::kRequired);
  if (argument.count == Argument::Count::kRepeated) {
    option->take_all()->allow_extra_args(argument.is_positional());
  }
}

// The parser would take the next word for a value that was left out.
void add_implied_values(const Command& command, std::vector<std::string>& words) {
  for (const Argument& argument : command.arguments) {
    if (argument.count != Argument::Count::kRepeatedOrAll) continue;
    std::ranges::replace(words, argument.names, argument.names + "=*");
  }
}

void add_commands(CLI::App& app, const std::vector<Command>& commands) {
  for (const Command& command : commands) {
    const std::vector<std::string_view> names = split(command.name, ' ');
    CLI::App* parent = names.size() > 1 ? app.get_subcommand(std::string(names[0])) : &app;
    CLI::App* parser =
        parent->add_subcommand(std::string(names.back()), command.summary)->footer(command.footer);
    parser->require_subcommand(0, 1);
    if (command.all_words != nullptr) parser->set_help_flag("--help", "Print this help");
    for (const Argument& argument : command.arguments) add_argument(*parser, argument);
  }
}

}  // namespace

int dispatch(const std::vector<Command>& commands, std::vector<std::string> words) {
  const Command* chosen = find_command(commands, words);
  const std::string name = chosen != nullptr ? chosen->name : "";
  const size_t next = name.empty() ? 0 : 1;
  if ((chosen == nullptr || !chosen->run) && words.size() > next && !words[next].starts_with('-')) {
    return usage_error(name, fmt::format("there is no command '{}'", printable(words[next])));
  }
  if (chosen != nullptr && chosen->all_words != nullptr) {
    if (std::ranges::count(words, "--help") == 0) {
      chosen->all_words->assign(words.begin() + 1, words.end());
      return chosen->run();
    }
    words = {name, "--help"};
  }
  // The parser would take a game's "[a,b]" for a list, so it never sees the game's words.
  const auto dashes = std::find(words.begin(), words.end(), "--");
  if (chosen != nullptr && chosen->trailing_words != nullptr && dashes != words.end()) {
    chosen->trailing_words->assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  if (chosen != nullptr) add_implied_values(*chosen, words);

  CLI::App app("framelens tells why a game's frame was slow.", "framelens");
  app.set_version_flag("--version", "framelens " FRAMELENS_VERSION);
  app.footer("Example:\n  framelens record -o game.flens -- ./game\n  framelens report game.flens");
  app.require_subcommand(1);
  app.get_formatter()->column_width(28);
  app.get_formatter()->label("Subcommands", "Commands");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  add_commands(app, commands);
  try {
    std::reverse(words.begin(), words.end());
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError&) {
    const std::vector<std::string> extras = app.remaining(true);
    const bool is_game = chosen != nullptr && chosen->trailing_words != nullptr &&
                         !extras.empty() && !extras[0].starts_with('-');
    return usage_error(
        name, fmt::format("unexpected argument '{}'{}", printable(extras.empty() ? "" : extras[0]),
                          is_game ? ": put -- before the game's command" : ""));
  } catch (const CLI::ParseError& error) {
    return usage_error(name, name.empty() ? "name a command" : error.what());
  }
  if (chosen == nullptr) return usage_error(name, "the command must come first");
  return chosen->run ? chosen->run() : usage_error(name, "name a command");
}

}  // namespace framelens::cli
