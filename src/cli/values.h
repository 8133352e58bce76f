// Setters for the kinds of value that arguments take. Each writes to a target that must outlive it.
#pragma once

#include <optional>
#include <utility>

#include "base/text.h"
#include "cli/command.h"

namespace framelens::cli {

Setter set_flag(bool& target, bool value);
Setter add_text(std::vector<std::string>& list);
Setter add_folder(std::vector<std::string>& folders);
Argument glob_argument(std::string name, std::string help, std::vector<std::string>& globs,
                       Argument::Count count = Argument::Count::kRepeated);
// "2.5" or "2.5s", also with ms, us, m or h.
Setter set_seconds(std::optional<int64_t>& target_ns, bool may_be_zero);
// As parse_frame_time() takes it.
Setter set_frame_time(std::optional<int64_t>& target_ns);
// "4096", "64K" or "16M".
Setter set_bytes(size_t& target, size_t least, size_t most);
// "7", or "7-9" for both and all between.
Setter set_range(std::optional<std::pair<size_t, size_t>>& target);

template <typename Target>
Setter set_text(Target& target) {
  return [&target](const std::string& text) {
    target = text;
    return Status();
  };
}

template <typename Target>
Setter set_integer(Target& target, int least, int most) {
  return [&target, least, most](const std::string& text) -> Status {
    const auto number = parse_number<int>(text);
    if (!number || *number < least || *number > most) {
      return fail("give a whole number from {} to {}", least, most);
    }
    const int value = *number;  // The target may be optional itself.
    target = value;
    return {};
  };
}

// A type of its own, so that the shell's completion can ask a Setter for its choices.
struct Choice {
  Status operator()(const std::string& text) const;

  std::vector<std::string> names;
  std::function<void(size_t index)> choose;
  std::string_view other_remedy;
};

template <typename Target>
Setter set_choice(Target& target, const std::vector<std::pair<std::string, Target>>& choices) {
  Choice choice{.choose = [&target, choices](size_t index) { target = choices[index].second; }};
  for (const auto& [name, value] : choices) choice.names.push_back(name);
  return choice;
}

}  // namespace framelens::cli
