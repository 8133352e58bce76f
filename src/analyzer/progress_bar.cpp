#include "analyzer/progress_bar.h"

#include <unistd.h>

#include "base/file.h"
#include "base/terminal.h"
#include "base/text.h"

namespace framelens::analyzer {
namespace {

constexpr size_t kBarCells = 20;

}  // namespace

ProgressBar::~ProgressBar() {
  if (shown_at_ns_ != 0) (void)write_all(STDERR_FILENO, kEraseLine);
}

void ProgressBar::advance(std::string_view what, bool failed) {
  const std::scoped_lock lock(mutex_);
  ++done_;
  failed_ += failed ? 1 : 0;
  const int64_t time_ns = now_ns();
  if (steps_ <= 2 || time_ns - shown_at_ns_ < 100 * kMillisecond) return;
  const size_t width = terminal_width();
  if (width == 0) return;
  shown_at_ns_ = time_ns;
  const std::string text =
      fmt::format("[{:-<{}}] {}% · {} s{} · {}", std::string(done_ * kBarCells / steps_, '#'),
                  kBarCells, done_ * 100 / steps_, (time_ns - start_ns_) / kSecond,
                  failed_ > 0 ? fmt::format(" · {} failed", failed_) : "", printable(what));
  (void)write_all(STDERR_FILENO, fmt::format("{}{}\r", kEraseLine, shorten(text, width - 1)));
}

}  // namespace framelens::analyzer
