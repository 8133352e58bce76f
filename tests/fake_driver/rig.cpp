#include "rig.h"

#include <array>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <span>
#include <string_view>
#include <vector>

namespace {

constexpr uint32_t kVertexShader[] = {
#include "cover.vert.inc"
};
constexpr uint32_t kFragmentShader[] = {
#include "cover.frag.inc"
};

VkShaderModule make_module(const Gpu& gpu, std::span<const uint32_t> code) {
  const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      code.size_bytes(), code.data()};
  VkShaderModule made{};
  check(vkCreateShaderModule(gpu.device, &info, nullptr, &made));
  return made;
}

}  // namespace

// The linker's --wrap sends Gpu's call of vkCreateDevice here.
decltype(vkCreateDevice) create_device asm("__real_vkCreateDevice");
decltype(vkCreateDevice) create_full_device asm("__wrap_vkCreateDevice");

VkResult create_full_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkDevice* device) {
  std::array<VkQueueFamilyProperties, 8> families{};
  uint32_t count = families.size();
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
  const std::array<float, 8> priorities{};
  std::vector<VkDeviceQueueCreateInfo> queues(count);
  for (uint32_t family = 0; family < count; ++family) {
    queues[family] = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                      .queueFamilyIndex = family,
                      .queueCount = families[family].queueCount,
                      .pQueuePriorities = priorities.data()};
  }

  std::vector<VkExtensionProperties> offered(count = 512);
  check(vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, offered.data()));
  std::vector extensions(info->ppEnabledExtensionNames,
                         info->ppEnabledExtensionNames + info->enabledExtensionCount);
  for (const VkExtensionProperties& extension : offered) {
    for (const std::string_view wanted :
         {"VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations",
          "VK_KHR_ray_tracing_pipeline", "VK_KHR_ray_tracing_maintenance1", "VK_EXT_mesh_shader"}) {
      if (extension.extensionName == wanted) extensions.push_back(extension.extensionName);
    }
  }

  VkDeviceCreateInfo edited = *info;
  edited.queueCreateInfoCount = static_cast<uint32_t>(queues.size());
  edited.pQueueCreateInfos = queues.data();
  edited.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  edited.ppEnabledExtensionNames = extensions.data();
  return create_device(physical, &edited, allocator, device);
}

void print(const char* name, int64_t value) {
  std::printf("%s %" PRId64 "\n", name, value);
  std::fflush(stdout);
}

int64_t now_ns() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

Lane::Lane(const Gpu& gpu, uint32_t family, uint32_t index) : gpu_(gpu) {
  vkGetDeviceQueue(gpu.device, family, index, &queue_);
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                     family};
  check(vkCreateCommandPool(gpu.device, &pool, nullptr, &pool_));
  const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  check(vkCreateFence(gpu.device, &fence, nullptr, &fence_));
}

Lane::~Lane() {
  vkDestroyFence(gpu_.device, fence_, nullptr);
  vkDestroyCommandPool(gpu_.device, pool_, nullptr);
}

VkResult Lane::submit(VkCommandBuffer commands, bool with_fence) const {
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
  return vkQueueSubmit(queue_, 1, &info, with_fence ? fence_ : VK_NULL_HANDLE);
}

VkResult Lane::wait() const {
  const VkResult result = vkWaitForFences(gpu_.device, 1, &fence_, VK_TRUE, UINT64_MAX);
  return result == VK_SUCCESS ? vkResetFences(gpu_.device, 1, &fence_) : result;
}

void Lane::run(VkCommandBuffer commands) const {
  check(submit(commands));
  check(wait());
}

Painter::Painter(Gpu& gpu, VkRenderPass pass, VkShaderStageFlagBits first_stage) : gpu_(gpu) {
  const VkPipelineLayoutCreateInfo empty{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
  check(vkCreatePipelineLayout(gpu.device, &empty, nullptr, &layout));
  vertex_shader = make_module(gpu, kVertexShader);
  VkShaderModule fragment_shader = make_module(gpu, kFragmentShader);
  constexpr VkStructureType kStage = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  const std::array<VkPipelineShaderStageCreateInfo, 2> stages{
      {{kStage, nullptr, 0, first_stage, vertex_shader, "main"},
       {kStage, nullptr, 0, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_shader, "main"}}};
  const VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport viewport{0, 0, Gpu::kImageSize, Gpu::kImageSize, 0, 1};
  const VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineColorBlendAttachmentState opaque{.colorWriteMask = 0xf};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &opaque};
  const VkDynamicState scissor = VK_DYNAMIC_STATE_SCISSOR;
  const VkPipelineDynamicStateCreateInfo dynamic{
      VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 1, &scissor};
  const VkPipelineRenderingCreateInfo rendering{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                nullptr, 0, 1, &kImageFormat};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = pass ? nullptr : &rendering,
                                          .stageCount = 2,
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &viewports,
                                          .pRasterizationState = &rasterization,
                                          .pMultisampleState = &samples,
                                          .pColorBlendState = &blend,
                                          .pDynamicState = &dynamic,
                                          .layout = layout,
                                          .renderPass = pass};
  check(vkCreateGraphicsPipelines(gpu.device, {}, 1, &info, nullptr, &pipeline_));
  vkDestroyShaderModule(gpu.device, fragment_shader, nullptr);
}

Painter::~Painter() {
  vkDestroyPipeline(gpu_.device, pipeline_, nullptr);
  vkDestroyShaderModule(gpu_.device, vertex_shader, nullptr);
  vkDestroyPipelineLayout(gpu_.device, layout, nullptr);
}

void Painter::begin_pass(VkCommandBuffer commands, uint32_t width) const {
  const VkRenderPassBeginInfo info = gpu_.pass_info(width);
  vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
  vkCmdSetScissor(commands, 0, 1, &info.renderArea);
  bind(commands);
}

void Painter::bind(VkCommandBuffer commands) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
}

void Painter::paint(VkCommandBuffer commands, uint32_t width) const {
  begin_pass(commands, width);
  vkCmdDraw(commands, 3, 1, 0, 0);
  vkCmdEndRenderPass(commands);
  barrier(commands);
}
