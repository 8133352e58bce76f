// Finds the size of a compute shader's workgroups, so that a dispatch's invocations need no query.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace framelens::vulkan {

struct GroupSize {
  struct Side {
    uint32_t length;
    std::optional<uint32_t> constant_id;  // Of the specialisation constant that may replace it.
  };

  // Nothing unless the module has exactly one compute entry point, whose size is plain to see.
  static std::optional<GroupSize> of(std::span<const uint32_t> spirv);

  // `specialization` may be null.
  uint64_t invocations(const VkSpecializationInfo* specialization) const;

  std::array<Side, 3> sides;
};

}  // namespace framelens::vulkan
