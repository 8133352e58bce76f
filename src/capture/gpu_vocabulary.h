// The enumerations of a capture's GPU tables. Their values are part of the format.
#pragma once

#include <cstddef>
#include <cstdint>

namespace framelens::capture {

enum class GpuKind : uint8_t { kSubmit, kPass, kDispatch, kDraw, kTransfer, kLabel };

enum class GpuApi : uint8_t { kVulkan, kGl, kZink, kImported };

enum class GpuCount : uint8_t {
  kPixels,
  kDraws,
  kVertices,
  kPrimitives,
  kVertexInvocations,
  kRasterizedPrimitives,
  kFragmentInvocations,
  kComputeInvocations,
};
inline constexpr size_t kGpuCounts = 8;

inline constexpr char kLabelSeparator = '\x1f';

namespace gpu_flag {
inline constexpr uint32_t kUntimed = 1;
inline constexpr uint32_t kInsidePass = 2;
inline constexpr uint32_t kContinued = 4;
inline constexpr uint32_t kMayBeIdle = 8;
}  // namespace gpu_flag

namespace milestone_flag {
inline constexpr uint32_t kPolled = 1;
inline constexpr uint32_t kInsidePass = 2;
inline constexpr uint32_t kSeenLate = 4;
inline constexpr uint32_t kUntimed = 8;
}  // namespace milestone_flag

// What the self-test finds a driver truthful about, or not.
enum class GpuCheck : uint8_t {
  kSubmits,
  // Among others of the same kind.
  kPasses,
  kDispatches,
  kTransfers,
  kMixed,      // Those three, taking turns in one submit.
  kDraws,      // Timestamps inside a pass.
  kFragments,  // The count of fragment shader invocations.
};
inline constexpr size_t kGpuChecks = 7;

}  // namespace framelens::capture
