// One recording, from starting or attaching to a game to the closed capture file.
#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "record/options.h"

namespace framelens::record {

struct Recording {
  int exit_status = 0;
  // Set when the whole capture is in a file that can be read back.
  std::optional<std::string> path;
  uint64_t zones = 0;  // And sums of hooked calls, which take as much memory to load.
};

// Fails only before the game has started. What goes wrong later is said on stderr, and makes the
// exit status 1 unless the game has one of its own. Call it once, while this process has one
// thread.
Result<Recording> record(const Options& options);

}  // namespace framelens::record
