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
  option->type_name(argument.names.starts_with('-') ? argument.value : "");
  if (argument.count == Argument::Count::kRepeatedOrAll) {
    option->take_all()->type_name(fmt::format("[={}]", argument.value));
  }
  option->required(argument.count == Argument::Count::kRequired);
  if (argument.count == Argument::Count::kRepeated) option->take_all();
}

// The parser would take the next word for a value that was left out.
void add_implied_values(const Command& command, std::vector<std::string>& words) {
  for (const Argument& argument : command.arguments) {
    if (argument.count != Argument::Count::kRepeatedOrAll) continue;
    std::ranges::replace(words, argument.names, argument.names + "=*");
  }
}

}  // namespace

int dispatch(const std::vector<Command>& commands, std::vector<std::string> words) {
  const auto chosen = std::find_if(commands.begin(), commands.end(), [&](const Command& command) {
    return !words.empty() && words[0] == command.name;
  });
  const std::string name = chosen != commands.end() ? chosen->name : "";
  if (name.empty() && !words.empty() && !words[0].starts_with('-')) {
    return usage_error(name, fmt::format("there is no command '{}'", printable(words[0])));
  }
  // The parser would take a game's "[a,b]" for a list, so it never sees the game's words.
  const auto dashes = std::find(words.begin(), words.end(), "--");
  if (!name.empty() && chosen->trailing_words != nullptr && dashes != words.end()) {
    chosen->trailing_words->assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  if (!name.empty()) add_implied_values(*chosen, words);

  CLI::App app("framelens tells why a game's frame was slow.", "framelens");
  app.set_version_flag("--version", "framelens " FRAMELENS_VERSION);
  app.footer("Example:\n  framelens record -o game.flens -- ./game\n  framelens report game.flens");
  app.require_subcommand(1);
  app.get_formatter()->column_width(28);
  app.get_formatter()->label("Subcommands", "Commands");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  for (const Command& command : commands) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary)->footer(command.footer);
    for (const Argument& argument : command.arguments) add_argument(*parser, argument);
  }
  try {
    std::reverse(words.begin(), words.end());
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError&) {
    const std::vector<std::string> extras = app.remaining(true);
    const bool is_game = !name.empty() && chosen->trailing_words != nullptr && !extras.empty() &&
                         !extras[0].starts_with('-');
    return usage_error(
        name, fmt::format("unexpected argument '{}'{}", printable(extras.empty() ? "" : extras[0]),
                          is_game ? ": put -- before the game's command" : ""));
  } catch (const CLI::ParseError& error) {
    return usage_error(name, name.empty() ? "name a command" : error.what());
  }
  return name.empty() ? usage_error(name, "the command must come first") : chosen->run();
}

}  // namespace framelens::cli
