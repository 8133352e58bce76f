// Edits a structure in the middle of a pNext chain of the game's, which may be in read-only memory.
#pragma once

#include <vulkan/vulkan_core.h>

#include <memory_resource>

namespace framelens::vulkan {

// A chain like `chain`, but with `replacement` in place of its link `original`, and copies of the
// links before that, made in `memory`. Null if one of them cannot be copied.
const void* chain_with(const void* chain, const void* original, const void* replacement,
                       std::pmr::memory_resource& memory);

}  // namespace framelens::vulkan
