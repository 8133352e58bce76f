// What the layer knows of the game's objects: enough to name work after them, and to query it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ingame/vulkan/group_size.h"
#include "ingame/vulkan/handle_map.h"

namespace framelens::vulkan {

struct Subpass {
  uint8_t views = 1;
  uint8_t samples = 0;  // In a pixel. Without attachments each pipeline chooses, and this is 0.
};

// Of a multiview mask, in which 0 stands for one view.
uint8_t views_in(uint32_t mask);

// Any thread may use it.
class Objects {
 public:
  struct Named {
    std::string given_name;
  };
  struct Buffer : Named {
    VkDeviceSize size;
  };
  struct Image : Named {
    VkExtent3D extent;
    VkFormat format;
    uint8_t samples;
  };
  struct View : Named {
    VkImage image;
    VkFormat format;
  };
  struct Pass : Named {
    std::string formats;  // Each after " " or " + ".
    std::vector<Subpass> subpasses;
  };
  struct Module : Named {
    std::optional<uint32_t> hash;
    std::optional<GroupSize> group_size;
  };
  struct Pipeline : Named {
    std::string shaders;
    std::optional<uint64_t> group_invocations;  // Of a compute pipeline.
  };

  void add(VkBuffer buffer, const VkBufferCreateInfo& info);
  void add(VkImage image, const VkImageCreateInfo& info);
  void add(VkImageView view, const VkImageViewCreateInfo& info);
  void add(VkRenderPass pass, const VkRenderPassCreateInfo& info);
  void add(VkRenderPass pass, const VkRenderPassCreateInfo2& info);
  void add(VkShaderModule module, const VkShaderModuleCreateInfo& info);
  void add(VkQueryPool pool, const VkQueryPoolCreateInfo& info);
  void add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info);
  void add(VkPipeline pipeline, const VkGraphicsPipelineCreateInfo& info);
  void add(VkPipeline pipeline, const VkRayTracingPipelineCreateInfoKHR& info);
  void add(VkPipeline pipeline, const VkRayTracingPipelineCreateInfoNV& info);

  void remove(VkBuffer buffer) { buffers.erase(buffer); }
  void remove(VkImage image) { images.erase(image); }
  void remove(VkImageView view) { views.erase(view); }
  void remove(VkFramebuffer framebuffer) { framebuffers.erase(framebuffer); }
  void remove(VkRenderPass pass) { passes.erase(pass); }
  void remove(VkShaderModule module) { modules.erase(module); }
  void remove(VkQueryPool pool) { query_pools.erase(pool); }
  void remove(VkPipeline pipeline) { pipelines.erase(pipeline); }

  void rename(const VkDebugUtilsObjectNameInfoEXT& info);

  // Nothing if the pass is unknown.
  std::optional<Subpass> subpass(VkRenderPass pass, uint32_t index);
  Subpass subpass(const VkRenderingInfo& info);

  HandleMap<VkBuffer, Buffer> buffers;
  HandleMap<VkImage, Image> images;  // Without those of swapchains.
  HandleMap<VkImageView, View> views;
  HandleMap<VkFramebuffer, Named> framebuffers;  // Only those that have a name.
  HandleMap<VkRenderPass, Pass> passes;
  HandleMap<VkShaderModule, Module> modules;
  HandleMap<VkQueryPool, VkQueryType> query_pools;
  HandleMap<VkPipeline, Pipeline> pipelines;

 private:
  Module module_of(const VkPipelineShaderStageCreateInfo& stage);
  std::string describe(const VkPipelineShaderStageCreateInfo& stage);
  void add_libraries(std::string& shaders, const VkPipelineLibraryCreateInfoKHR* libraries);
  template <typename Info>
  void add_ray_pipeline(VkPipeline pipeline, const Info& info,
                        const VkPipelineLibraryCreateInfoKHR* libraries);
};

}  // namespace framelens::vulkan
