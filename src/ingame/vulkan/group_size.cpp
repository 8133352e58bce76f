#include "ingame/vulkan/group_size.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace framelens::vulkan {
namespace {

// Numbers from the SPIR-V specification.
constexpr size_t kHeaderWords = 5;
enum Opcode : uint16_t {
  kEntryPoint = 15,
  kExecutionMode = 16,
  kConstant = 43,
  kConstantComposite = 44,
  kSpecConstant = 50,
  kSpecConstantComposite = 51,
  kFunction = 54,
  kDecorate = 71,
  kExecutionModeId = 331,
};
constexpr uint32_t kComputeModel = 5;
constexpr uint32_t kLocalSize = 17;
constexpr uint32_t kLocalSizeId = 38;
constexpr uint32_t kSpecId = 1;
constexpr uint32_t kBuiltIn = 11;
constexpr uint32_t kWorkgroupSize = 25;

using Triple = std::array<uint32_t, 3>;

// Takes a module's instructions in their order, which puts decorations before constants.
struct Declarations {
  void take(uint32_t opcode, std::span<const uint32_t> operands) {
    if (operands.size() < 3) return;
    if (opcode == kEntryPoint && operands[0] == kComputeModel) {
      ++entry_points;
      entry_point = operands[1];
    }
    if (entry_points != 1) return;
    if (opcode == kDecorate && operands[1] == kSpecId) constant_ids[operands[0]] = operands[2];
    if (opcode == kDecorate && operands[1] == kBuiltIn && operands[2] == kWorkgroupSize) {
      built_in = operands[0];
      ids = Triple{};  // It overrides the execution mode, even if it turns out to be unreadable.
    }
    if (opcode == kConstant || opcode == kSpecConstant) constants[operands[1]] = operands[2];
    if (operands.size() != 5) return;
    const Triple three{operands[2], operands[3], operands[4]};
    const bool own = operands[0] == entry_point;
    if (opcode == kExecutionMode && own && operands[1] == kLocalSize) lengths = three;
    if (opcode == kExecutionModeId && own && operands[1] == kLocalSizeId) ids = three;
    if ((opcode == kConstantComposite || opcode == kSpecConstantComposite) &&
        operands[1] == built_in) {
      ids = three;
    }
  }

  int entry_points = 0;
  uint32_t entry_point = 0;
  uint32_t built_in = 0;
  std::optional<Triple> lengths;
  std::optional<Triple> ids;
  std::unordered_map<uint32_t, uint32_t> constants;
  std::unordered_map<uint32_t, uint32_t> constant_ids;
};

}  // namespace

std::optional<GroupSize> GroupSize::of(std::span<const uint32_t> spirv) {
  Declarations found;
  for (size_t at = kHeaderWords; at < spirv.size() && (spirv[at] & 0xFFFF) != kFunction;) {
    const size_t words = spirv[at] >> 16;
    if (words == 0 || words > spirv.size() - at) return std::nullopt;
    found.take(spirv[at] & 0xFFFF, spirv.subspan(at + 1, words - 1));
    at += words;
  }
  if (found.entry_points != 1) return std::nullopt;
  GroupSize size{};
  for (size_t axis = 0; axis < size.sides.size(); ++axis) {
    Side& side = size.sides[axis];
    if (found.ids) {
      const uint32_t id = (*found.ids)[axis];
      side.length = found.constants[id];
      if (found.constant_ids.contains(id)) side.constant_id = found.constant_ids[id];
    } else if (found.lengths) {
      side.length = (*found.lengths)[axis];
    }
    if (side.length == 0 && !side.constant_id) return std::nullopt;
  }
  return size;
}

uint64_t GroupSize::invocations(const VkSpecializationInfo* specialization) const {
  const VkSpecializationInfo given =
      specialization != nullptr ? *specialization : VkSpecializationInfo{};
  uint64_t product = 1;
  for (Side side : sides) {
    for (const VkSpecializationMapEntry& entry :
         std::span(given.pMapEntries, given.mapEntryCount)) {
      if (entry.constantID != side.constant_id || given.pData == nullptr) continue;
      std::memcpy(&side.length, static_cast<const char*>(given.pData) + entry.offset,
                  std::min(entry.size, sizeof(side.length)));
    }
    product *= side.length;
  }
  return product;
}

}  // namespace framelens::vulkan
