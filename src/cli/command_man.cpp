// The manual page, made of the same text as each command's --help.

#include "base/text.h"
#include "cli/output.h"

namespace framelens::cli {
namespace {

constexpr std::string_view kManHead = R"(.SH NAME
framelens \- tell why a game's frame was slow
.SH SYNOPSIS
.B framelens
.IR COMMAND " [" ARGUMENT ...]
.SH DESCRIPTION
.B framelens
records an unmodified game's frames, CPU samples, context switches and GPU times in one file,
finds each hitch, and names the function, lock, file or GPU pass behind it.
It also counts function calls, reads ETW manifests and traces, and analyses shaders for AMD GPUs.
Results go to standard output, and messages to standard error.
.SH COMMANDS
)";

constexpr std::string_view kManTail = R"(.SH EXIT STATUS
0 when done, 1 on failure or over a budget, and 2 for bad usage.
.B record
and
.B overlay
exit with the game's status, or with 128 plus the signal that killed it.
.SH FILES
.TP
.I ~/.config/framelens/overlay.conf
The overlay's settings.
.TP
.I ~/.cache/framelens
Results of driver self-tests and of the shader analyzer. It may be removed.
.SH SEE ALSO
The full manual is in
.I share/doc/framelens
under the install's prefix.
)";

// A line that roff shows as it is.
std::string roff_line(std::string_view text) {
  std::string line = "\\&";
  for (const char c : text) {
    if (c == '\\') {
      line += "\\e";
    } else if (c == '\'') {
      line += "\\(aq";
    } else {
      if (c == '-') line += '\\';
      line += c;
    }
  }
  return line + '\n';
}

std::string roff_argument(const Argument& argument) {
  std::string value;
  if (argument.count == Argument::Count::kRepeatedOrAll) {
    value = fmt::format("[={}]", argument.value);
  } else if (!argument.is_positional() && !argument.value.empty()) {
    value = ' ' + argument.value;
  }
  return ".TP\n.B\n" + roff_line(argument.names + value) + roff_line(argument.help);
}

// Prose is filled, and indented lines stay as they are.
std::string roff_footer(std::string_view footer) {
  std::string text = ".PP\n";
  for (const std::string_view line : split(footer, '\n')) {
    if (line.empty()) {
      if (!text.ends_with(".PP\n")) text += ".PP\n";
    } else {
      text += line.starts_with(' ') ? ".nf\n" + roff_line(line) + ".fi\n" : roff_line(line);
    }
  }
  return text;
}

int print_man_page() {
  std::string page =
      ".\\\" -*- coding: UTF-8 -*-\n.TH FRAMELENS 1 \"\" \"framelens " FRAMELENS_VERSION
      "\"\n.ad l\n.nh\n";
  page += kManHead;
  for (const Command& command : all_commands()) {
    page += ".SS\n" + roff_line("framelens " + command.name) + roff_line(command.summary + '.');
    for (const Argument& argument : command.arguments) page += roff_argument(argument);
    page += roff_footer(command.footer);
  }
  return print_result(page.append(kManTail));
}

}  // namespace

Command man_command() {
  return {.name = "man",
          .summary = "Print the manual page",
          .footer = "Example:\n  framelens man | man -l -",
          .run = print_man_page};
}

}  // namespace framelens::cli
