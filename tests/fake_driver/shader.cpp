#include "shader.h"

namespace fake {
namespace {

constexpr uint32_t kCode[] = {
#include "fake.comp.inc"
};

VkPipeline compile(const Device& device) {
  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      sizeof(kCode), kCode};
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                   .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             nullptr,
                                             0,
                                             VK_SHADER_STAGE_COMPUTE_BIT,
                                             {},
                                             "main"},
                                   .layout = device.shader_layout};
  NEXT(device, vkCreateShaderModule)(device.handle, &code, nullptr, &info.stage.module);
  VkPipeline made{};
  if (NEXT(device, vkCreateComputePipelines)(device.handle, {}, 1, &info, nullptr, &made) < 0) {
    give_up("fake.comp does not compile");
  }
  NEXT(device, vkDestroyShaderModule)(device.handle, info.stage.module, nullptr);
  return made;
}

void prepare(Device& device) {
  std::call_once(device.shader_made, [&] {
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Job)};
    const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .pushConstantRangeCount = 1,
                                          .pPushConstantRanges = &range};
    NEXT(device, vkCreatePipelineLayout)(device.handle, &info, nullptr, &device.shader_layout);
    device.shader = compile(device);
  });
}

}  // namespace

// Lavapipe finishes a copy or a dispatch before it starts the next command, so no barrier is
// needed.
void record_shader(VkCommandBuffer commands, uint32_t groups, const Job& job) {
  Device& device = device_of(commands);
  prepare(device);
  const auto bind = NEXT(device, vkCmdBindPipeline);
  const auto push = NEXT(device, vkCmdPushConstants);
  bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE, device.shader);
  push(commands, device.shader_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(job), &job);
  NEXT(device, vkCmdDispatch)(commands, groups, 1, 1);
  if (VkPipeline games = device.buffers[commands].compute_pipeline) {
    bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE, games);
  }
}

VkPipeline make_pipeline(Device& device) {
  prepare(device);
  return compile(device);
}

void destroy_shader(Device& device) {
  NEXT(device, vkDestroyPipeline)(device.handle, device.shader, nullptr);
  NEXT(device, vkDestroyPipelineLayout)(device.handle, device.shader_layout, nullptr);
}

}  // namespace fake
