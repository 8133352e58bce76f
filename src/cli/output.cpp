#include "cli/output.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "analysis/render.h"
#include "base/file.h"
#include "cli/values.h"

namespace framelens::cli {

Argument format_argument(Format& target) {
  return {"--format", "text|csv|json", "How to print the result; text by default",
          set_choice(target,
                     {{"text", Format::kText}, {"csv", Format::kCsv}, {"json", Format::kJson}})};
}

void say(std::string_view message) {
  (void)write_all(STDERR_FILENO, fmt::format("framelens: {}\n", message));
}

int failure(const Error& error) {
  say(error.message);
  return kFailed;
}

int usage_error(std::string_view command, std::string_view message) {
  say(fmt::format("{}\nSee 'framelens {}{}--help'.", message, command, command.empty() ? "" : " "));
  return kBadUsage;
}

int print_result(std::string_view text) {
  const Status status = write_all(STDOUT_FILENO, text);
  return status ? 0 : failure(fail("cannot write the result: {}", status.error().message));
}

std::string text_for(int fd, const analysis::Table& table) {
  winsize size{};
  const bool is_terminal = ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return render_text(table, is_terminal ? std::optional<size_t>(size.ws_col) : std::nullopt);
}

int print_table(const analysis::Table& table, Format format) {
  if (format == Format::kText) return print_result(text_for(STDOUT_FILENO, table));
  if (format == Format::kJson) return print_result(render_json(table));
  for (const std::string& note : table.notes) say("note: " + printable(note));
  return print_result(render_csv(table));
}

}  // namespace framelens::cli
