// The recorder's voice on stderr: messages, and on a terminal a line that shows progress.
#pragma once

#include <cstdint>
#include <string_view>

#include "record/progress.h"

namespace framelens::record {

class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  // These three never wait, so the thread that drains the rings may call them. Progress is redrawn
  // twice a second, however often it is offered.
  void show_progress(const Progress& progress, int64_t elapsed_ns, uint64_t file_bytes);
  void show(std::string_view text);
  void say_unless_blocked(std::string_view message);

  void say(std::string_view message);
  void clear();

 private:
  bool showing_ = false;
  int64_t shown_at_ns_ = 0;
  uint64_t shown_frames_ = 0;
};

}  // namespace framelens::record
