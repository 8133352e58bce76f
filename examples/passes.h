// The render passes and pipelines of a frame, in the order in which they run.
#pragma once

#include "gpu.h"

namespace example {

inline constexpr VkFormat kSceneFormat = VK_FORMAT_R16G16B16A16_SFLOAT;
inline constexpr uint32_t kSparkBytes = 32;
inline constexpr uint32_t kSparksPerGroup = 64;

// The bindings of the one descriptor set, which all pipelines share.
enum Binding : uint32_t { kShadowMap, kSceneColor, kSparks };

struct Passes {
  Passes(const Gpu& gpu, VkFormat window_format);

  Owned<VkDescriptorSetLayout> set_layout;
  Owned<VkPipelineLayout> layout;  // Its push constants are a View.

  Owned<VkPipeline> move_sparks;

  Owned<VkRenderPass> shadow_pass;
  Owned<VkPipeline> cast_shadows;

  Owned<VkRenderPass> scene_pass;
  Owned<VkPipeline> draw_boxes;
  Owned<VkPipeline> draw_sparks;

  Owned<VkRenderPass> post_pass;
  Owned<VkPipeline> tone_map;
};

}  // namespace example
