// What the self-test needs of a graphics API.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "selftest/plan.h"

namespace framelens::selftest {

inline constexpr uint32_t kTargetSide = 256;
inline constexpr uint32_t kGroupsPerCopy = 256;
inline constexpr uint32_t kBytesPerStep = 1024;
inline constexpr uint32_t kMostSteps = 1024;
// Four times as many are still within every device's limit on workgroups.
inline constexpr uint32_t kMostCopies = 16'000;

// `copies` full-screen triangles or rows of workgroups, whose shader loops for `steps`, or as many
// copies of `steps` times kBytesPerStep. A fast GPU gets more copies, so no invocation is long.
struct Piece {
  Work work;
  size_t slot;  // Which of kPieces targets and buffers it writes to.
  uint32_t steps;
  uint32_t copies;
  std::string name;
};

// Any failure of the driver ends the program.
class Bench {
 public:
  virtual ~Bench() = default;

  // In a unit of work. It is 0 for work that the driver cannot do.
  virtual uint32_t most_copies(Work work) const = 0;

  // Runs up to kPieces pieces on an idle GPU, and waits for them. Returns the nanoseconds from
  // handing them over until they had finished, by the CPU's clock.
  virtual int64_t run(std::span<const Piece> pieces, Shape shape, bool labelled) = 0;
};

// Each opens the driver that has this key, or the default one if the key is empty, and says which.
std::unique_ptr<Bench> open_vulkan(std::string_view key);
std::unique_ptr<Bench> open_gl(std::string_view key);

}  // namespace framelens::selftest
