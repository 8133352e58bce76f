// Names for GPU work, which stay the same from frame to frame and from run to run.
//
//   shadows                              the game's name for the render pass or the pipeline,
//   1280x720 B8G8R8A8_SRGB + D16_UNORM   or else a pass's size and attachments,
//   shader 5f3a09c1 40x23x1              or a dispatch's SPIR-V hash and group counts,
//   bloom: shader 5f3a09c1 40x23x1       after the innermost debug label, if there is one
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ingame/vulkan/handle_map.h"

namespace framelens::vulkan {

// Text that is built without allocating, and cut if it grows too long.
class Name {
 public:
  Name& operator<<(std::string_view text) {
    size_ += text.copy(text_.data() + size_, text_.size() - size_);
    return *this;
  }
  Name& operator<<(uint32_t number);
  std::string_view view() const { return {text_.data(), size_}; }

 private:
  std::array<char, 256> text_;
  size_t size_ = 0;
};

using GroupCounts = std::array<uint32_t, 3>;

std::string queue_name(uint32_t family, uint32_t index);

// What the names of one device's work are made from. Any thread may use it.
class ObjectNames {
 public:
  void add(VkImageView view, const VkImageViewCreateInfo& info);
  void add(VkRenderPass pass, const VkRenderPassCreateInfo& info);
  void add(VkRenderPass pass, const VkRenderPassCreateInfo2& info);
  void add(VkShaderModule module, const VkShaderModuleCreateInfo& info);
  void add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info);

  void remove(VkImageView view) { formats_.erase(view); }
  void remove(VkRenderPass pass) { passes_.erase(pass); }
  void remove(VkShaderModule module) { hashes_.erase(module); }
  void remove(VkPipeline pipeline) { pipelines_.erase(pipeline); }

  void rename(const VkDebugUtilsObjectNameInfoEXT& info);

  // `label` is empty if there is none. An indirect dispatch has no `groups`.
  Name of_pass(const VkRenderPassBeginInfo& info, std::string_view label);
  Name of_pass(const VkRenderingInfo& info, std::string_view label);
  Name of_dispatch(VkPipeline pipeline, std::optional<GroupCounts> groups, std::string_view label);

 private:
  struct Object {
    std::string description;
    std::string given_name;
  };

  HandleMap<VkImageView, VkFormat> formats_;
  HandleMap<VkRenderPass, Object> passes_;
  HandleMap<VkShaderModule, uint32_t> hashes_;
  HandleMap<VkPipeline, Object> pipelines_;
};

}  // namespace framelens::vulkan
