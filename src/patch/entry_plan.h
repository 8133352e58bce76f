// Decides how the start of each function makes way for a jump to its trampoline.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "patch/code_scan.h"

namespace framelens::patch {

inline constexpr uint64_t kJumpBytes = 5;
inline constexpr uint64_t kShortJumpBytes = 2;

struct Entry {
  uint64_t start = 0;
  // The instructions from the start that run in the trampoline instead. Only the last may be a
  // call, since a callee must find a return address that the module's unwind tables know.
  std::vector<uint8_t> moved;
  // What the hook is told. Nothing for a function that is moved only to make room for another.
  std::optional<uint32_t> code;
  // Where a function has room for a short jump only, the place nearby that has the long one.
  std::optional<uint64_t> relay;
  // What the file has where the jumps go.
  std::array<uint8_t, kJumpBytes> at_start{};
  std::array<uint8_t, kJumpBytes> at_relay{};
};

// `codes` has one for each function, or nothing if it is not to be hooked. A function that cannot
// be is given its obstacle. The result does not depend on the image's memory.
std::vector<Entry> plan_entries(const binary::ElfImage& image, const Targets& targets,
                                std::span<Function> functions,
                                std::span<const std::optional<uint32_t>> codes);

}  // namespace framelens::patch
