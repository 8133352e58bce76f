#include <array>
#include <bit>
#include <map>
#include <source_location>

#include "scene.h"
#include "vulkan_fakes.h"

namespace {

constexpr VkFormat kFormat = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkRect2D kWholeTarget{{}, {kTargetSize, kTargetSize}};

constexpr uint32_t kVertexShader[] = {
#include "cover.vert.inc"
};
constexpr uint32_t kFragmentShader[] = {
#include "slow.frag.inc"
};

void check(VkResult result, std::source_location where = std::source_location::current()) {
  if (result < VK_SUCCESS) fail("a Vulkan error at line " + std::to_string(where.line()));
}

struct Target {
  VkSampleCountFlagBits samples;
  uint32_t view_mask;
  VkImage image;
  VkDeviceMemory memory;
  VkImageView view;
  VkPipeline pipeline;
};

class VulkanScene final : public Scene {
 public:
  VulkanScene() {
    make_device();
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    check(vkCreateCommandPool(device_, &pool, nullptr, &pool_));
    const VkPushConstantRange rounds{VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(int)};
    const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .pushConstantRangeCount = 1,
                                            .pPushConstantRanges = &rounds};
    check(vkCreatePipelineLayout(device_, &layout, nullptr, &layout_));
    const VkSemaphoreTypeCreateInfo timeline{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                             VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo gate{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline};
    check(vkCreateSemaphore(device_, &gate, nullptr, &gate_));
    for (auto& [name, target] : targets_) make_image(target);
    submit();
    wait_until_idle();
  }

  // The validation layer reports whatever the markers have left behind.
  ~VulkanScene() override {
    for (const auto& [name, target] : targets_) {
      vkDestroyPipeline(device_, target.pipeline, nullptr);
      vkDestroyImageView(device_, target.view, nullptr);
      vkDestroyImage(device_, target.image, nullptr);
      vkFreeMemory(device_, target.memory, nullptr);
    }
    vkDestroySemaphore(device_, gate_, nullptr);
    vkDestroyPipelineLayout(device_, layout_, nullptr);
    vkDestroyCommandPool(device_, pool_, nullptr);
    vkDestroyDevice(device_, nullptr);
    vkDestroyInstance(info_.instance, nullptr);
  }

  FramelensMilestones* create(const FramelensMilestoneOptions* options,
                              const char** problem) override {
    return framelens_milestones_create_vulkan(&info_, options, problem);
  }

  VkCommandBuffer commands() override {
    if (commands_ != nullptr) return commands_;
    const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                           pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    check(vkAllocateCommandBuffers(device_, &info, &commands_));
    const VkCommandBufferBeginInfo start{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands_, &start));
    return commands_;
  }

  void begin_pass(const std::string& name) override {
    Target& target = targets_.at(name);
    if (target.pipeline == nullptr) make_pipeline(target);
    // It orders the passes, and so hides no hazard between the markers' copies.
    constexpr VkAccessFlags kWrite = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
    constexpr VkPipelineStageFlags kOutput = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    const VkMemoryBarrier drawn{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kWrite, kWrite};
    vkCmdPipelineBarrier(commands(), kOutput, kOutput, 0, 1, &drawn, 0, nullptr, 0, nullptr);
    const VkRenderingAttachmentInfo color{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                          .imageView = target.view,
                                          .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE};
    const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                               .renderArea = kWholeTarget,
                               .layerCount = 1,
                               .viewMask = target.view_mask,
                               .colorAttachmentCount = 1,
                               .pColorAttachments = &color};
    vkCmdBeginRendering(commands_, &info);
    vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, target.pipeline);
  }

  void draw(int width, int height, int rounds) override {
    const VkRect2D scissor{{}, {static_cast<uint32_t>(width), static_cast<uint32_t>(height)}};
    vkCmdSetScissor(commands_, 0, 1, &scissor);
    vkCmdPushConstants(commands_, layout_, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(int), &rounds);
    vkCmdDraw(commands_, 3, 1, 0, 0);
  }

  void end_pass() override { vkCmdEndRendering(commands_); }

  void submit() override {
    check(vkEndCommandBuffer(commands()));
    const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkTimelineSemaphoreSubmitInfo values{VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                               nullptr, 1, &gate_value_};
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .pNext = held_ ? &values : nullptr,
                            .waitSemaphoreCount = held_ ? 1U : 0U,
                            .pWaitSemaphores = &gate_,
                            .pWaitDstStageMask = &stages,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands_};
    check(vkQueueSubmit(queue_, 1, &info, {}));
    commands_ = nullptr;
  }

  void wait_until_idle() override { check(vkQueueWaitIdle(queue_)); }

  void special(const std::string& command, int number) override {
    if (command == "discard") {
      commands_ = nullptr;
    } else if (command == "hold") {  // The GPU starts nothing that is submitted until "release".
      held_ = true;
      ++gate_value_;
    } else if (command == "release") {
      held_ = false;
      const VkSemaphoreSignalInfo open{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, gate_,
                                       gate_value_};
      check(vkSignalSemaphore(device_, &open));
    } else if (command == "valid-bits") {
      vulkan_fakes.valid_bits = number;
    } else if (command == "queue-flags") {
      vulkan_fakes.queue_flags = number;
    } else if (command == "no-calibration") {
      vulkan_fakes.no_calibration = true;
    } else if (command == "no-memory") {
      vulkan_fakes.no_memory = true;
    } else if (command == "flags") {
      info_.flags = number;
    } else if (command == "family") {
      info_.family = number;
    } else if (command == "no-device") {
      info_.device = nullptr;
    } else {
      fail("Vulkan cannot do " + command);
    }
  }

 private:
  void make_device() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application};
    check(vkCreateInstance(&instance, nullptr, &info_.instance));
    uint32_t count = 1;
    check(vkEnumeratePhysicalDevices(info_.instance, &count, &info_.physical_device));

    VkPhysicalDeviceVulkan11Features features11{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .multiview = VK_TRUE};
    VkPhysicalDeviceVulkan12Features features12{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = &features11,
        .timelineSemaphore = VK_TRUE};
    const VkPhysicalDeviceVulkan13Features features13{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .pNext = &features12,
        .dynamicRendering = VK_TRUE};
    const VkPhysicalDeviceFeatures features{.occlusionQueryPrecise = VK_TRUE};
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const char* extension = VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;
    const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .pNext = &features13,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue,
                                    .enabledExtensionCount = 1,
                                    .ppEnabledExtensionNames = &extension,
                                    .pEnabledFeatures = &features};
    check(vkCreateDevice(info_.physical_device, &device, nullptr, &device_));
    info_.device = device_;
    vkGetDeviceQueue(device_, 0, 0, &queue_);
  }

  void make_image(Target& target) {
    const uint32_t layers = target.view_mask != 0 ? 2 : 1;
    const VkImageCreateInfo image{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                  .imageType = VK_IMAGE_TYPE_2D,
                                  .format = kFormat,
                                  .extent = {kTargetSize, kTargetSize, 1},
                                  .mipLevels = 1,
                                  .arrayLayers = layers,
                                  .samples = target.samples,
                                  .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    check(vkCreateImage(device_, &image, nullptr, &target.image));
    VkMemoryRequirements needs{};
    vkGetImageMemoryRequirements(device_, target.image, &needs);
    const VkMemoryAllocateInfo memory{
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
        static_cast<uint32_t>(std::countr_zero(needs.memoryTypeBits))};
    check(vkAllocateMemory(device_, &memory, nullptr, &target.memory));
    check(vkBindImageMemory(device_, target.image, target.memory, 0));
    const VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers};
    const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = target.image,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                     .format = kFormat,
                                     .subresourceRange = whole};
    check(vkCreateImageView(device_, &view, nullptr, &target.view));
    const VkImageMemoryBarrier change{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                      .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                      .image = target.image,
                                      .subresourceRange = whole};
    vkCmdPipelineBarrier(commands(), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, 0, 0, nullptr, 0, nullptr,
                         1, &change);
  }

  template <size_t kWords>
  VkPipelineShaderStageCreateInfo make_stage(VkShaderStageFlagBits stage,
                                             const uint32_t (&code)[kWords]) const {
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        sizeof(code), code};
    VkShaderModule module{};
    check(vkCreateShaderModule(device_, &info, nullptr, &module));
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main"};
  }

  void make_pipeline(Target& target) const {
    const std::array stages{make_stage(VK_SHADER_STAGE_VERTEX_BIT, kVertexShader),
                            make_stage(VK_SHADER_STAGE_FRAGMENT_BIT, kFragmentShader)};
    const VkPipelineVertexInputStateCreateInfo input{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport area{0, 0, kTargetSize, kTargetSize, 0, 1};
    const VkPipelineViewportStateCreateInfo viewport{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &area, 1};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0, target.samples};
    const VkPipelineColorBlendAttachmentState color{.colorWriteMask = 15};
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &color};
    const VkDynamicState scissor = VK_DYNAMIC_STATE_SCISSOR;
    const VkPipelineDynamicStateCreateInfo dynamic{
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 1, &scissor};
    const VkPipelineRenderingCreateInfo rendering{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                  nullptr, target.view_mask, 1, &kFormat};
    const VkGraphicsPipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &rendering,
        .stageCount = stages.size(),
        .pStages = stages.data(),
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pColorBlendState = &blend,
        .pDynamicState = &dynamic,
        .layout = layout_};
    check(vkCreateGraphicsPipelines(device_, {}, 1, &info, nullptr, &target.pipeline));
    for (const auto& stage : stages) vkDestroyShaderModule(device_, stage.module, nullptr);
  }

  FramelensVulkanQueue info_{.size = sizeof(FramelensVulkanQueue),
                             .flags = FRAMELENS_VULKAN_PRECISE_OCCLUSION,
                             .loader = faking_vulkan_loader};
  VkDevice device_{};
  VkQueue queue_{};
  VkCommandPool pool_{};
  VkCommandBuffer commands_{};
  VkPipelineLayout layout_{};
  VkSemaphore gate_{};
  uint64_t gate_value_ = 0;
  bool held_ = false;
  std::map<std::string, Target> targets_{{"plain", {VK_SAMPLE_COUNT_1_BIT, 0}},
                                         {"msaa", {VK_SAMPLE_COUNT_4_BIT, 0}},
                                         {"multiview", {VK_SAMPLE_COUNT_1_BIT, 3}}};
};

}  // namespace

std::unique_ptr<Scene> make_vulkan_scene() { return std::make_unique<VulkanScene>(); }
