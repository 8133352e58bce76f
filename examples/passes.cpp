#include "passes.h"

#include <framelens/framelens.h>

#include <array>
#include <optional>
#include <span>

#include "scene.h"
#include "shaders.h"

namespace example {
namespace {

using Code = std::span<const uint32_t>;

// An attachment that is cleared, and is in layout `after` once the pass ends.
VkAttachmentDescription attachment(VkFormat format, VkImageLayout after) {
  return {.format = format,
          .samples = VK_SAMPLE_COUNT_1_BIT,
          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
          .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
          .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
          .finalLayout = after};
}

Owned<VkRenderPass> make_pass(const Gpu& gpu, const char* name,
                              std::optional<VkAttachmentDescription> color,
                              std::optional<VkAttachmentDescription> depth) {
  std::vector<VkAttachmentDescription> attachments;
  if (color) attachments.push_back(*color);
  if (depth) attachments.push_back(*depth);
  const uint32_t colors = color ? 1 : 0;
  const VkAttachmentReference color_use{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
  const VkAttachmentReference depth_use{colors, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
  const VkSubpassDescription subpass{.colorAttachmentCount = colors,
                                     .pColorAttachments = &color_use,
                                     .pDepthStencilAttachment = depth ? &depth_use : nullptr};

  // A pass waits for earlier uses of its attachments, and the next pass waits to sample them.
  constexpr VkPipelineStageFlags kStages =
      VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT |
      VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
  constexpr VkAccessFlags kWrites =
      VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT;
  const std::array<VkSubpassDependency, 2> dependencies{
      {{VK_SUBPASS_EXTERNAL, 0, kStages, kStages, kWrites, kWrites},
       {0, VK_SUBPASS_EXTERNAL, kStages, kStages, kWrites, VK_ACCESS_SHADER_READ_BIT}}};

  Owned<VkRenderPass> pass = gpu.make(vkCreateRenderPass, vkDestroyRenderPass,
                                      {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                       .attachmentCount = static_cast<uint32_t>(attachments.size()),
                                       .pAttachments = attachments.data(),
                                       .subpassCount = 1,
                                       .pSubpasses = &subpass,
                                       .dependencyCount = dependencies.size(),
                                       .pDependencies = dependencies.data()});
  gpu.set_name(VK_OBJECT_TYPE_RENDER_PASS, pass.get(), name);
  return pass;
}

struct Shader {
  Shader(const Gpu& gpu, VkShaderStageFlagBits kind, Code code)
      : module(gpu.make(vkCreateShaderModule, vkDestroyShaderModule,
                        {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                         .codeSize = code.size_bytes(),
                         .pCode = code.data()})),
        stage{.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
              .stage = kind,
              .module = module.get(),
              .pName = "main"} {}

  Owned<VkShaderModule> module;
  VkPipelineShaderStageCreateInfo stage;
};

struct Drawing {
  VkRenderPass pass;
  Code vertex;
  Code fragment;             // Empty if it draws depth only.
  uint32_t instance_bytes;   // 0 if it has no vertex buffer.
  uint32_t instance_inputs;  // How many vec4s at the start of an instance the shader reads.
  bool additive;             // Adds light, and leaves depth alone.
};

// Multisampling, viewports and the like, which are the same for every drawing.
constexpr VkPipelineInputAssemblyStateCreateInfo kTriangles{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
constexpr VkPipelineViewportStateCreateInfo kOneViewport{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
    .viewportCount = 1,
    .scissorCount = 1};
constexpr VkPipelineRasterizationStateCreateInfo kFrontFaces{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
    .cullMode = VK_CULL_MODE_BACK_BIT,
    .lineWidth = 1};
constexpr VkPipelineMultisampleStateCreateInfo kOneSample{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
constexpr std::array kDynamicStates{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
constexpr VkPipelineDynamicStateCreateInfo kAnySize{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
    .dynamicStateCount = kDynamicStates.size(),
    .pDynamicStates = kDynamicStates.data()};

Owned<VkPipeline> make_drawing(const Gpu& gpu, VkPipelineLayout layout, const Drawing& drawing) {
  std::vector<Shader> shaders;
  std::vector stages{shaders.emplace_back(gpu, VK_SHADER_STAGE_VERTEX_BIT, drawing.vertex).stage};
  if (!drawing.fragment.empty()) {
    stages.push_back(
        shaders.emplace_back(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, drawing.fragment).stage);
  }

  const VkVertexInputBindingDescription instances{0, drawing.instance_bytes,
                                                  VK_VERTEX_INPUT_RATE_INSTANCE};
  constexpr VkFormat kVec4 = VK_FORMAT_R32G32B32A32_SFLOAT;
  constexpr std::array<VkVertexInputAttributeDescription, 3> kInputs{
      {{0, 0, kVec4, 0}, {1, 0, kVec4, 16}, {2, 0, kVec4, 32}}};
  const VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = drawing.instance_bytes != 0 ? 1U : 0U,
      .pVertexBindingDescriptions = &instances,
      .vertexAttributeDescriptionCount = drawing.instance_inputs,
      .pVertexAttributeDescriptions = kInputs.data()};
  const VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = VK_TRUE,
      .depthWriteEnable = !drawing.additive,
      .depthCompareOp = VK_COMPARE_OP_LESS};
  const VkPipelineColorBlendAttachmentState blend{
      .blendEnable = drawing.additive,
      .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
      .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
      .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
      .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                        VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
  const VkPipelineColorBlendStateCreateInfo color{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = drawing.fragment.empty() ? 0U : 1U,
      .pAttachments = &blend};

  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .stageCount = static_cast<uint32_t>(stages.size()),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &kTriangles,
                                          .pViewportState = &kOneViewport,
                                          .pRasterizationState = &kFrontFaces,
                                          .pMultisampleState = &kOneSample,
                                          .pDepthStencilState = &depth,
                                          .pColorBlendState = &color,
                                          .pDynamicState = &kAnySize,
                                          .layout = layout,
                                          .renderPass = drawing.pass};
  VkPipeline pipeline{};
  check(vkCreateGraphicsPipelines(gpu.device(), {}, 1, &info, nullptr, &pipeline),
        "compile a pipeline");
  return gpu.own(pipeline, vkDestroyPipeline);
}

Owned<VkPipeline> make_compute(const Gpu& gpu, VkPipelineLayout layout, const char* name,
                               Code code) {
  const Shader shader(gpu, VK_SHADER_STAGE_COMPUTE_BIT, code);
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = shader.stage,
                                         .layout = layout};
  VkPipeline handle{};
  check(vkCreateComputePipelines(gpu.device(), {}, 1, &info, nullptr, &handle),
        "compile a pipeline");
  Owned<VkPipeline> pipeline = gpu.own(handle, vkDestroyPipeline);
  gpu.set_name(VK_OBJECT_TYPE_PIPELINE, handle, name);
  return pipeline;
}

}  // namespace

Passes::Passes(const Gpu& gpu, VkFormat window_format) {
  FRAMELENS_ZONE("compile pipelines");
  constexpr std::array<VkDescriptorSetLayoutBinding, 3> kBindings{
      {{kShadowMap, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT},
       {kSceneColor, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT},
       {kSparks, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT}}};
  set_layout = gpu.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                         .bindingCount = kBindings.size(),
                         .pBindings = kBindings.data()});
  VkDescriptorSetLayout set = set_layout.get();
  const VkPushConstantRange constants{VK_SHADER_STAGE_ALL, 0, sizeof(View)};
  layout = gpu.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                    {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                     .setLayoutCount = 1,
                     .pSetLayouts = &set,
                     .pushConstantRangeCount = 1,
                     .pPushConstantRanges = &constants});

  constexpr VkImageLayout kSampled = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  shadow_pass = make_pass(gpu, "shadows", {}, attachment(kDepthFormat, kSampled));
  scene_pass =
      make_pass(gpu, "scene", attachment(kSceneFormat, kSampled),
                attachment(kDepthFormat, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL));
  post_pass =
      make_pass(gpu, "post", attachment(window_format, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR), {});

  using namespace shaders;
  const auto make = [&](const Drawing& it) { return make_drawing(gpu, layout.get(), it); };
  move_sparks = make_compute(gpu, layout.get(), "sparks", kMoveSparks);
  cast_shadows = make({shadow_pass.get(), kShadowVertex, {}, sizeof(Box), 3});
  draw_boxes = make({scene_pass.get(), kBoxVertex, kBoxFragment, sizeof(Box), 3});
  draw_sparks = make({scene_pass.get(), kSparkVertex, kSparkFragment, kSparkBytes, 1, true});
  tone_map = make({post_pass.get(), kPostVertex, kPostFragment});
}

}  // namespace example
