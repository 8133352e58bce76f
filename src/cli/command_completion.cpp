// The scripts only pass the line to `framelens completion SHELL -- WORDS`, so they never go stale.

#include <algorithm>
#include <memory>

#include "cli/output.h"
#include "cli/values.h"

namespace framelens::cli {
namespace {

// Where there are no candidates, each script completes file names.
constexpr std::string_view kBashScript = R"(_framelens() {
  local words word
  # xargs undoes the quoting, and runs nothing. The dot keeps an empty last word.
  mapfile -t words < <(xargs -n 1 printf '%s\n' <<< "${COMP_LINE:0:COMP_POINT}." 2> /dev/null)
  words[-1]=${words[-1]%.}
  COMPREPLY=()
  while read -r word; do
    COMPREPLY+=("${word#*=}")
  done < <("${1/#\~/$HOME}" completion bash -- "${words[@]:1}" 2> /dev/null)
}
complete -o default -F _framelens framelens
)";

constexpr std::string_view kZshScript = R"zsh(#compdef framelens
local -a found
found=(${(f)"$(${~words[1]} completion zsh -- "${(@)words[2,CURRENT]}" 2> /dev/null)"})
if (( $#found )); then compadd -a found; else _files; fi
)zsh";

constexpr std::string_view kFishScript = R"(function __framelens_words
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    $words[1] completion fish -- $words[2..] "$word" 2> /dev/null
end
complete -c framelens -n 'count (__framelens_words) > /dev/null' -f -a '(__framelens_words)'
)";

using Words = std::vector<std::string>;

Words choices_of(const Argument& argument) {
  if (const auto* choice = argument.set.target<Choice>()) return choice->names;
  // The help may list them, as in "32|64".
  const std::string& listed = argument.value;
  if (listed.find('|') == std::string::npos || lower_case(listed) != listed) return {};
  const std::vector<std::string_view> names = split(listed, '|');
  return {names.begin(), names.end()};
}

const Argument* find_option(const Command& command, std::string_view name) {
  const auto found = std::ranges::find_if(command.arguments, [&](const Argument& argument) {
    return !argument.is_positional() && std::ranges::count(split(argument.names, ','), name) > 0;
  });
  return found != command.arguments.end() ? &*found : nullptr;
}

Words option_candidates(const Command& command, const std::string& typed) {
  Words words;
  if (const size_t equals = typed.find('='); equals != std::string::npos) {
    if (const Argument* option = find_option(command, typed.substr(0, equals)))
      words = choices_of(*option);
    for (std::string& word : words) word.insert(0, typed, 0, equals + 1);
    return words;
  }
  for (const Argument& argument : command.arguments) {
    if (!argument.is_positional()) words.emplace_back(split(argument.names, ',').back());
  }
  words.emplace_back("--help");
  return words;
}

// `before` are the words between the command's name and the one that is being typed.
Words argument_candidates(const Command& command, std::span<const std::string> before,
                          const std::string& typed) {
  const Argument* awaits_value = nullptr;
  size_t position = 0;
  for (const std::string& word : before) {
    if (word == "--") return {};
    if (std::exchange(awaits_value, nullptr) != nullptr) continue;
    if (!word.starts_with('-')) ++position;
    const Argument* option = find_option(command, word);
    if (option != nullptr && !option->value.empty() &&
        option->count != Argument::Count::kRepeatedOrAll) {
      awaits_value = option;
    }
  }
  if (awaits_value != nullptr) return choices_of(*awaits_value);
  if (typed.starts_with('-')) return option_candidates(command, typed);
  for (const Argument& argument : command.arguments) {
    if (argument.is_positional() && position-- == 0) return choices_of(argument);
  }
  return {};
}

// For the last of the words, which may be empty.
Words candidates_for(Words words) {
  const std::string typed = std::move(words.back());
  words.pop_back();
  const std::vector<Command> commands = all_commands();
  const std::string parent = words.empty() ? "" : join(words, " ") + ' ';
  Words found;
  if (words.empty()) found = {"--help", "--version"};
  for (const Command& command : commands) {
    if (command.name.starts_with(parent) &&
        command.name.find(' ', parent.size()) == std::string::npos)
      found.push_back(command.name.substr(parent.size()));
  }
  if (const Command* command = find_command(commands, words)) {
    const auto before = std::span(words).subspan(split(command->name, ' ').size());
    std::ranges::move(argument_candidates(*command, before, typed), std::back_inserter(found));
  }
  std::erase_if(found, [&](const std::string& word) {
    return !word.starts_with(typed) || (typed.empty() && word.starts_with('-'));
  });
  return found;
}

}  // namespace

Command completion_command() {
  const auto script = std::make_shared<std::string_view>();
  const auto words = std::make_shared<Words>();
  return {.name = "completion",
          .summary = "Print the script that lets a shell complete these commands",
          .footer =
              "An install has them already, under share.\n\nExample:\n"
              "  framelens completion bash >> ~/.bash_completion",
          .arguments = {{"SHELL", "SHELL", "bash, zsh or fish",
                         set_choice(
                             *script,
                             {{"bash", kBashScript}, {"zsh", kZshScript}, {"fish", kFishScript}}),
                         Argument::Count::kRequired}},
          .trailing_words = words.get(),
          .run = [script, words] {
            if (words->empty()) return print_result(*script);
            const Words found = candidates_for(*words);
            return print_result(found.empty() ? "" : join(found, "\n") + '\n');
          }};
}

}  // namespace framelens::cli
