// The command that a recording starts.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/process.h"
#include "record/gpu/vulkan_environment.h"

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

  // The game and all that it started, while they live. Its orphans become our children, so that
  // they can still be found.
  std::vector<ProcessStat> processes() const;

  // Collects every child that has ended, and says whether any of processes() is left.
  bool reap();

  // As from waitpid(), once reap() has seen the game end.
  std::optional<int> wait_status() const { return wait_status_; }

 private:
  std::string program_;
  int pid_ = 0;
  // Ours before the game, as after `server & exec framelens` or with `2> >(tee log)`.
  std::set<int> inherited_;
  UniqueFd channel_;
  std::optional<int> wait_status_;
};

}  // namespace framelens::record
