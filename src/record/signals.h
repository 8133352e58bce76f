// Turns the signals that concern a recording into events for its loop.
#pragma once

#include <csignal>
#include <optional>

#include "base/file.h"

namespace framelens::record {

struct Interrupt {
  int signal;
  bool from_terminal;  // Then the game, in the same process group, has had it too.
};

// Make it before any thread is, since threads inherit the blocking, and after the game is forked.
class Signals {
 public:
  Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  // Ctrl-C works as usual again. A closed pipe or a file size limit stays a mere error.
  ~Signals();

  // Readable when a child has ended or take_interrupt() has something.
  int fd() const { return fd_.get(); }
  std::optional<Interrupt> take_interrupt();

 private:
  sigset_t watched_{};
  UniqueFd fd_;
};

}  // namespace framelens::record
