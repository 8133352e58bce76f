// The command that a recording starts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "record/vulkan_environment.h"

namespace framelens::record {

Environment current_environment();

// The folder that holds our bin, lib and share folders.
std::string install_prefix();

// The game is not tied to us in any way: it runs on if we die.
class GameProcess {
 public:
  // Forks a child that waits for start(), so that perf events can be set on it first. If start() is
  // never called it ends unseen. Must be called while this process has one thread.
  static Result<GameProcess> prepare(const std::vector<std::string>& command,
                                     const Environment& environment);

  // Returns once the exec has succeeded or failed.
  Status start();

  int pid() const { return pid_; }

  // Collects every child that has ended, and says whether any is left. Orphans beneath the game
  // become our children, so that they can still be found.
  bool reap();

  // As from waitpid(), once reap() has seen the game end.
  std::optional<int> wait_status() const { return wait_status_; }

 private:
  std::string program_;
  int pid_ = 0;
  UniqueFd channel_;
  std::optional<int> wait_status_;
};

}  // namespace framelens::record
