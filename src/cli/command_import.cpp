#include <memory>

#include "cli/output.h"
#include "cli/values.h"
#include "convert/import.h"
#include "shader/core/chip.h"

namespace framelens::cli {
namespace {

int run_import(convert::ImportOptions options) {
  if (options.input == "-") options.input = "/dev/stdin";
  if (options.output == "-")
    return usage_error("import", "a capture cannot go to stdout: give -o a file");
  const auto imported = convert::import_file(options);
  if (!imported) return failure(imported.error());
  for (const std::string& note : imported->notes) say("warning: " + printable(note));
  say(fmt::format("imported {}; see: framelens report {} {}", imported->what,
                  printable(shell_words({&options.output, 1})), imported->view));
  return 0;
}

}  // namespace

Command import_command() {
  const auto options = std::make_shared<convert::ImportOptions>();
  std::string footer =
      "Formats, which are told by their content, also within gzip, zstd, xz, zip and tar:\n";
  std::vector<std::pair<std::string, std::string>> formats;
  for (const auto& [name, description] : convert::import_formats()) {
    footer += fmt::format("  {:<16} {}\n", name, description);
    formats.emplace_back(name, name);
  }
  const auto set_chip = [options](const std::string& name) -> Status {
    if (const auto chip = shader::find_chip(name); !chip) return chip.error();
    options->chip = name;
    return {};
  };
  using enum Argument::Count;
  return {.name = "import",
          .summary = "Make a capture of another tool's file",
          .footer = footer +
                    "\nExamples:\n  framelens import presentmon.csv -o run.flens\n"
                    "  framelens import trace.etl.zip --manifest game.man -o trace.flens",
          .arguments =
              {
                  {"FILE", "FILE", "The file to read, or - for stdin", set_text(options->input),
                   kRequired},
                  {"-o,--output", "OUT", "Where to write", set_text(options->output), kRequired},
                  {"--format", "FORMAT", "Read it as one of the formats below",
                   set_choice(options->format, formats)},
                  {"--manifest", "MAN", "Decodes the events of an ETL file; may be repeated",
                   add_text(options->manifests), kRepeated},
                  {"-c,--asic,--chip", "CHIP",
                   "The AMD chip, to disassemble words that umr gave no text for", set_chip},
              },
          .run = [options] { return run_import(*options); }};
}

}  // namespace framelens::cli
