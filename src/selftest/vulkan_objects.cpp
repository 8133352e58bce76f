#include "selftest/vulkan_objects.h"

#include <initializer_list>

namespace framelens::selftest {
namespace {

constexpr VkFormat kFormat = VK_FORMAT_R8G8B8A8_UNORM;

const std::initializer_list<uint32_t> kCoverVert{
#include "cover.vert.inc"
};
const std::initializer_list<uint32_t> kChurnFrag{
#include "churn.frag.inc"
};
const std::initializer_list<uint32_t> kChurnComp{
#include "churn.comp.inc"
};

template <typename Info, typename Handle>
Handle make(const VulkanDevice& vk,
            VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
            const Info& info) {
  Handle handle = nullptr;
  check(create(vk.device, &info, nullptr, &handle), "making a Vulkan object");
  return handle;
}

VkRenderPass make_pass(const VulkanDevice& vk) {
  const VkAttachmentDescription attachment{
      .format = kFormat,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
      .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
      .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
      .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
      .initialLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
      .finalLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
  const VkAttachmentReference colour{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &colour};
  return make(vk, vk.vkCreateRenderPass,
              {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
               .attachmentCount = 1,
               .pAttachments = &attachment,
               .subpassCount = 1,
               .pSubpasses = &subpass});
}

VkPipelineShaderStageCreateInfo stage_of(const VulkanDevice& vk, VkShaderStageFlagBits stage,
                                         std::initializer_list<uint32_t> code) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .stage = stage,
          .module = make(vk, vk.vkCreateShaderModule,
                         {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                          .codeSize = code.size() * sizeof(uint32_t),
                          .pCode = code.begin()}),
          .pName = "main"};
}

VkPipeline make_drawing(const VulkanDevice& vk, VkPipelineLayout layout, VkRenderPass pass) {
  const std::array stages{stage_of(vk, VK_SHADER_STAGE_VERTEX_BIT, kCoverVert),
                          stage_of(vk, VK_SHADER_STAGE_FRAGMENT_BIT, kChurnFrag)};
  const VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport viewport{0, 0, kTargetSide, kTargetSide, 0, 1};
  const VkRect2D scissor{{}, {kTargetSide, kTargetSide}};
  const VkPipelineViewportStateCreateInfo view{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .pViewports = &viewport,
      .scissorCount = 1,
      .pScissors = &scissor};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  // Without blending, a driver may skip every triangle but the last.
  const VkPipelineColorBlendAttachmentState adding{.blendEnable = VK_TRUE,
                                                   .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                   .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                   .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                   .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                   .colorWriteMask = 0xf};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &adding};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .stageCount = stages.size(),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &view,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &samples,
                                          .pColorBlendState = &blend,
                                          .layout = layout,
                                          .renderPass = pass};
  VkPipeline pipeline = nullptr;
  check(vk.vkCreateGraphicsPipelines(vk.device, nullptr, 1, &info, nullptr, &pipeline),
        "vkCreateGraphicsPipelines");
  return pipeline;
}

VkPipeline make_computing(const VulkanDevice& vk, VkPipelineLayout layout) {
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = stage_of(vk, VK_SHADER_STAGE_COMPUTE_BIT, kChurnComp),
      .layout = layout};
  VkPipeline pipeline = nullptr;
  check(vk.vkCreateComputePipelines(vk.device, nullptr, 1, &info, nullptr, &pipeline),
        "vkCreateComputePipelines");
  return pipeline;
}

VkBuffer make_buffer(const VulkanDevice& vk) {
  VkBuffer buffer =
      make(vk, vk.vkCreateBuffer,
           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
            .size = VkDeviceSize{kMostSteps} * kBytesPerStep,
            .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                     VK_BUFFER_USAGE_STORAGE_BUFFER_BIT});
  VkMemoryRequirements needs{};
  vk.vkGetBufferMemoryRequirements(vk.device, buffer, &needs);
  check(vk.vkBindBufferMemory(vk.device, buffer, vk.allocate(needs), 0), "vkBindBufferMemory");
  return buffer;
}

void add_target(const VulkanDevice& vk, VkRenderPass pass, VulkanObjects::Slot& slot) {
  slot.image = make(vk, vk.vkCreateImage,
                    {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                     .imageType = VK_IMAGE_TYPE_2D,
                     .format = kFormat,
                     .extent = {kTargetSide, kTargetSide, 1},
                     .mipLevels = 1,
                     .arrayLayers = 1,
                     .samples = VK_SAMPLE_COUNT_1_BIT,
                     .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT});
  VkMemoryRequirements needs{};
  vk.vkGetImageMemoryRequirements(vk.device, slot.image, &needs);
  check(vk.vkBindImageMemory(vk.device, slot.image, vk.allocate(needs), 0), "vkBindImageMemory");
  VkImageView view = make(vk, vk.vkCreateImageView,
                          {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                           .image = slot.image,
                           .viewType = VK_IMAGE_VIEW_TYPE_2D,
                           .format = kFormat,
                           .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}});
  slot.framebuffer = make(vk, vk.vkCreateFramebuffer,
                          {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                           .renderPass = pass,
                           .attachmentCount = 1,
                           .pAttachments = &view,
                           .width = kTargetSide,
                           .height = kTargetSide,
                           .layers = 1});
}

void add_buffer(const VulkanDevice& vk, VkDescriptorSetLayout layout, VulkanObjects::Slot& slot) {
  slot.buffer = make_buffer(vk);
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
  const VkDescriptorSetAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = make(vk, vk.vkCreateDescriptorPool,
                             {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                              .maxSets = 1,
                              .poolSizeCount = 1,
                              .pPoolSizes = &size}),
      .descriptorSetCount = 1,
      .pSetLayouts = &layout};
  check(vk.vkAllocateDescriptorSets(vk.device, &info, &slot.descriptors),
        "vkAllocateDescriptorSets");
  const VkDescriptorBufferInfo range{slot.buffer, 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = slot.descriptors,
                                   .descriptorCount = 1,
                                   .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                   .pBufferInfo = &range};
  vk.vkUpdateDescriptorSets(vk.device, 1, &write, 0, nullptr);
}

}  // namespace

VulkanObjects::VulkanObjects(const VulkanDevice& vk)
    : pass(make_pass(vk)), source(make_buffer(vk)) {
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                             VK_SHADER_STAGE_COMPUTE_BIT};
  VkDescriptorSetLayout set = make(vk, vk.vkCreateDescriptorSetLayout,
                                   {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                    .bindingCount = 1,
                                    .pBindings = &binding});
  for (Program* program : {&drawing, &computing}) {
    const VkPushConstantRange steps{program->stage, 0, sizeof(uint32_t)};
    program->layout = make(vk, vk.vkCreatePipelineLayout,
                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                            .setLayoutCount = program == &computing ? 1U : 0U,
                            .pSetLayouts = &set,
                            .pushConstantRangeCount = 1,
                            .pPushConstantRanges = &steps});
  }
  drawing.pipeline = make_drawing(vk, drawing.layout, pass);
  computing.pipeline = make_computing(vk, computing.layout);
  for (Slot& slot : slots) {
    add_target(vk, pass, slot);
    add_buffer(vk, set, slot);
  }
}

}  // namespace framelens::selftest
