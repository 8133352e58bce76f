// What the recorder does for the overlay. Each is called from the overlay's threads.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "capture/format.h"

namespace framelens::overlay {

// The tables that stacks are made of.
inline constexpr auto kStackChunks = [] {
  using enum capture::ChunkType;
  return std::array{kModule, kLocation, kStack, kFunction, kFile, kSymbol};
}();

struct Services {
  // A capture with all that is known of the time from `from_ns` on, in chunks of these types.
  std::function<std::string(int64_t from_ns, std::span<const capture::ChunkType> types)> recent;
  // A capture of the kStackChunks that have come since the last call.
  std::function<std::string()> new_stacks;
  std::function<void(std::string reason)> save;
  // While there is such a time, saves start as early as one at that time would have.
  std::function<void(std::optional<int64_t> time_ns)> hold;
  std::function<void(std::string message)> say;
};

}  // namespace framelens::overlay
