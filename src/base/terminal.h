// What a line of progress on stderr needs.
#pragma once

#include <sys/ioctl.h>
#include <unistd.h>

#include <string_view>

namespace framelens {

inline constexpr std::string_view kEraseLine = "\r\x1b[K";

// 0 when stderr is no terminal, or we are a background job on it.
inline size_t terminal_width() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  if (foreground > 0 && foreground != getpgrp()) return 0;
  return size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace framelens
