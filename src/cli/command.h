// A command, described as data. That keeps the parser's heavy header in arguments.cpp alone.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/result.h"

namespace framelens::cli {

inline constexpr int kFailed = 1;
inline constexpr int kBadUsage = 2;

// Takes an argument's value. Its error says what would be accepted.
using Setter = std::function<Status(const std::string&)>;

struct Argument {
  enum class Count {
    kOptional,
    kRequired,
    kRepeated,
    kRepeatedOrAll,  // The value may be left out, and is then "*". It can only be given after "=".
  };

  bool is_positional() const { return !names.starts_with('-'); }

  std::string names;  // "-o,--output", or a bare name for a positional argument.
  std::string value;  // What the value is called in the help. Empty for a flag.
  std::string help;
  Setter set;
  Count count = Count::kOptional;
};

struct Command {
  // Two words, as in "session start", come after a command of the first word that has no `run`.
  std::string name;
  std::string summary;
  std::string footer;  // Includes an example.
  std::vector<Argument> arguments;
  // If set, it gets the words after "--" exactly as they were typed.
  std::vector<std::string>* trailing_words = nullptr;
  // If set, it gets every word but a --help, for a command that is spelt as on Windows.
  std::vector<std::string>* all_words = nullptr;
  std::function<int()> run;
};

Command check_command();
Command completion_command();
Command diff_command();
Command doctor_command();
Command export_command();
Command import_command();
Command man_command();
Command mc_command();
Command merge_command();
Command overlay_command();
Command record_command();
Command report_command();
Command session_capture_state_command();
Command session_command();
Command session_disable_command();
Command session_enable_command();
Command session_flush_command();
Command session_list_command();
Command session_providers_command();
Command session_start_command();
Command session_stop_command();
Command shader_analyze_command();
Command shader_command();
Command shader_diff_command();
Command shader_occupancy_command();
Command shader_targets_command();
Command tracelog_command();
Command validate_command();
Command view_command();

// In the order of the help.
std::vector<Command> all_commands();

// The one with the longest name that the words start with, or null.
const Command* find_command(const std::vector<Command>& commands,
                            const std::vector<std::string>& words);

// Parses the arguments and runs the command that they name. Returns the exit status.
int dispatch(const std::vector<Command>& commands, std::vector<std::string> words);

}  // namespace framelens::cli
