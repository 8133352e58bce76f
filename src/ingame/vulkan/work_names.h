// Names for GPU work, which stay the same from frame to frame and from run to run. The game's name
// for a render pass or a pipeline replaces all of it, and for anything else that thing's part:
//
//   1280x720 B8G8R8A8_SRGB + D16_UNORM   a pass's size and attachments
//   shader 5f3a09c1 40x23x1              a dispatch's SPIR-V hash and group counts
//   upload to 256x256 BC7_SRGB_BLOCK     what a transfer does, and to what
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "ingame/gpu/text.h"
#include "ingame/vulkan/objects.h"

namespace framelens::vulkan {

struct WorkName {
  gpu::Name text;
  bool by_game = false;  // Otherwise the innermost debug label goes in front of it.
};

// Nothing for an indirect dispatch.
using Groups = std::optional<std::array<uint32_t, 3>>;

WorkName plain_name(std::string_view text);
WorkName name_pass(Objects& objects, const VkRenderPassBeginInfo& info);
WorkName name_pass(Objects& objects, const VkRenderingInfo& info);
WorkName name_draw(Objects& objects, VkPipeline pipeline);
WorkName name_dispatch(Objects& objects, VkPipeline pipeline, const Groups& groups);
WorkName name_rays(Objects& objects, VkPipeline pipeline, const Groups& groups);
WorkName name_transfer(Objects& objects, std::string_view verb, VkImage image);
WorkName name_transfer(Objects& objects, std::string_view verb, VkBuffer buffer);

}  // namespace framelens::vulkan
