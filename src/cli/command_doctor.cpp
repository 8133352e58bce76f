#include <array>
#include <memory>

#include "cli/output.h"
#include "record/diagnosis.h"

namespace framelens::cli {
namespace {

int run(Format format) {
  constexpr std::array<std::string_view, 3> kStates{"ok", "limited", "missing"};
  analysis::Table table{.columns = {{"topic"}, {"state"}, {"text", analysis::Style::kProse}},
                        .view = "doctor",
                        .has_headings = false};
  for (const record::Finding& finding : record::diagnose()) {
    table.rows.push_back(
        {finding.topic, kStates[static_cast<size_t>(finding.health)], finding.text});
  }
  return print_table(table, format);
}

}  // namespace

Command doctor_command() {
  const auto format = std::make_shared<Format>(Format::kText);
  return {.name = "doctor",
          .summary = "Say what works on this machine, and how to get the rest",
          .footer = "Example:\n  framelens doctor",
          .arguments = {format_argument(*format)},
          .run = [format] { return run(*format); }};
}

}  // namespace framelens::cli
