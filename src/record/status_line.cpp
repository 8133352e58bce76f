#include "record/status_line.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/terminal.h"
#include "base/text.h"

namespace framelens::record {
namespace {

void write_to_stderr(std::string_view text) { (void)write_all(STDERR_FILENO, text); }

// Not while a terminal is held with Ctrl-S, or a pipe is full.
bool stderr_has_room() {
  pollfd wait{.fd = STDERR_FILENO, .events = POLLOUT};
  return poll(&wait, 1, 0) > 0;
}

}  // namespace

void StatusLine::show_progress(const Progress& progress, int64_t elapsed_ns, uint64_t file_bytes) {
  const int64_t interval_ns = elapsed_ns - shown_at_ns_;
  if (interval_ns < 450 * kMillisecond) return;
  const uint64_t frames = std::max(progress.marked_frames.load(), progress.presents.load());
  const double fps = static_cast<double>(frames - std::exchange(shown_frames_, frames)) * kSecond /
                     static_cast<double>(interval_ns);
  shown_at_ns_ = elapsed_ns;

  std::string text = fmt::format("recording {} s", elapsed_ns / kSecond);
  const auto add = [&text](uint64_t count, std::string_view noun, std::string_view plural = {}) {
    if (count > 0) text += " · " + count_of(static_cast<int64_t>(count), noun, plural);
  };
  add(progress.lost, "LOST", "LOST");
  add(frames, "frame");
  if (frames > 0) text += fmt::format(" ({:.0f} FPS)", fps);
  add(progress.zone_events / 2, "zone");
  add(progress.calls, "call");
  add(progress.samples, "sample");
  add(progress.gpu_spans, "GPU span");
  show(text + " · " + format_bytes(file_bytes));
}

void StatusLine::show(std::string_view text) {
  const size_t width = terminal_width();
  if (width == 0 || !stderr_has_room()) return;
  // The cursor goes back to the start, so that the game's own lines do not begin mid-screen.
  write_to_stderr(fmt::format("{}{}\r", kEraseLine, shorten(text, width - 1)));
  showing_ = true;
}

void StatusLine::say(std::string_view message) {
  clear();
  write_to_stderr(fmt::format("framelens: {}\n", message));
}

void StatusLine::say_unless_blocked(std::string_view message) {
  if (stderr_has_room()) say(message);
}

void StatusLine::clear() {
  if (std::exchange(showing_, false)) write_to_stderr(kEraseLine);
}

}  // namespace framelens::record
