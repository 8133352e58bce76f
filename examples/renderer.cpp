#include "renderer.h"

#include <framelens/framelens.h>

#include <cstdio>
#include <cstring>

namespace example {
namespace {

constexpr VkExtent2D kShadowSize{512, 512};
constexpr uint32_t kSparkCount = 1024;
constexpr uint32_t kVerticesPerBox = 36;
constexpr VkClearValue kFarthest{.depthStencil = {1, 0}};
constexpr VkClearValue kTransparent{};

void begin_pass(VkCommandBuffer commands, VkRenderPass pass, VkFramebuffer framebuffer,
                VkExtent2D size, std::initializer_list<VkClearValue> clears) {
  const VkRenderPassBeginInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = pass,
                                   .framebuffer = framebuffer,
                                   .renderArea = {{}, size},
                                   .clearValueCount = static_cast<uint32_t>(clears.size()),
                                   .pClearValues = clears.begin()};
  vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
  const VkViewport viewport{.width = static_cast<float>(size.width),
                            .height = static_cast<float>(size.height),
                            .maxDepth = 1};
  vkCmdSetViewport(commands, 0, 1, &viewport);
  vkCmdSetScissor(commands, 0, 1, &info.renderArea);
}

void draw_instances(VkCommandBuffer commands, const Owned<VkPipeline>& pipeline, uint32_t vertices,
                    const Buffer& instances, uint32_t count) {
  VkBuffer buffer = instances.handle.get();
  const VkDeviceSize offset = 0;
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline.get());
  vkCmdBindVertexBuffers(commands, 0, 1, &buffer, &offset);
  vkCmdDraw(commands, vertices, count, 0, 0);
}

}  // namespace

Renderer::Screen::Screen(const Gpu& gpu, const Passes& passes, VkExtent2D size)
    : window_size(size),
      swapchain(gpu, passes.post_pass.get(), size),
      color(gpu.make_image(swapchain.size(), kSceneFormat,
                           VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT)),
      depth(gpu.make_image(swapchain.size(), kDepthFormat,
                           VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)),
      framebuffer(gpu.make_framebuffer(passes.scene_pass.get(), swapchain.size(),
                                       {color.view.get(), depth.view.get()})) {}

Renderer::Renderer(const Window& window, size_t most_boxes)
    : window_(window),
      gpu_(window),
      passes_(gpu_, choose_surface_format(gpu_).format),
      sparks_(
          gpu_.make_buffer(VkDeviceSize{kSparkCount} * kSparkBytes,
                           VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT)),
      shadow_map_(gpu_.make_image(
          kShadowSize, kDepthFormat,
          VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT)),
      shadow_framebuffer_(
          gpu_.make_framebuffer(passes_.shadow_pass.get(), kShadowSize, {shadow_map_.view.get()})) {
  create_frames(most_boxes);
  create_descriptors();
}

Renderer::~Renderer() { vkDeviceWaitIdle(gpu_.device()); }

void Renderer::create_frames(size_t most_boxes) {
  command_pool_ = gpu_.make(vkCreateCommandPool, vkDestroyCommandPool,
                            {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                             .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                             .queueFamilyIndex = gpu_.queue_family()});
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = command_pool_.get(),
                                         .commandBufferCount = 1};
  for (Frame& frame : frames_) {
    check(vkAllocateCommandBuffers(gpu_.device(), &info, &frame.commands), "allocate commands");
    frame.boxes = gpu_.make_buffer(most_boxes * sizeof(Box), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    frame.image_available = gpu_.make(vkCreateSemaphore, vkDestroySemaphore,
                                      {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
    frame.finished = gpu_.make(
        vkCreateFence, vkDestroyFence,
        {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = VK_FENCE_CREATE_SIGNALED_BIT});
  }
}

void Renderer::create_descriptors() {
  constexpr std::array<VkDescriptorPoolSize, 2> kSizes{
      {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}}};
  descriptor_pool_ = gpu_.make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                               {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                .maxSets = 1,
                                .poolSizeCount = kSizes.size(),
                                .pPoolSizes = kSizes.data()});
  VkDescriptorSetLayout layout = passes_.set_layout.get();
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = descriptor_pool_.get(),
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout};
  check(vkAllocateDescriptorSets(gpu_.device(), &info, &descriptors_), "allocate descriptors");

  scene_sampler_ = gpu_.make(vkCreateSampler, vkDestroySampler,
                             {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO});
  shadow_sampler_ = gpu_.make(vkCreateSampler, vkDestroySampler,
                              {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                               .magFilter = VK_FILTER_LINEAR,
                               .minFilter = VK_FILTER_LINEAR,
                               .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                               .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                               .compareEnable = VK_TRUE,
                               .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL});
  bind_image(kShadowMap, shadow_map_, shadow_sampler_.get());

  const VkDescriptorBufferInfo sparks{sparks_.handle.get(), 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = descriptors_,
                                   .dstBinding = kSparks,
                                   .descriptorCount = 1,
                                   .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                   .pBufferInfo = &sparks};
  vkUpdateDescriptorSets(gpu_.device(), 1, &write, 0, nullptr);
}

void Renderer::bind_image(Binding binding, const Image& image, VkSampler sampler) const {
  const VkDescriptorImageInfo info{sampler, image.view.get(),
                                   VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = descriptors_,
                                   .dstBinding = binding,
                                   .descriptorCount = 1,
                                   .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                   .pImageInfo = &info};
  vkUpdateDescriptorSets(gpu_.device(), 1, &write, 0, nullptr);
}

void Renderer::fit_to_window() {
  const VkExtent2D size = window_.size();
  if (screen_ && !screen_->swapchain.is_stale() && screen_->window_size.width == size.width &&
      screen_->window_size.height == size.height) {
    return;
  }
  FRAMELENS_ZONE("fit to window");
  check(vkDeviceWaitIdle(gpu_.device()), "wait for the GPU");
  screen_.emplace(gpu_, passes_, size);
  bind_image(kSceneColor, screen_->color, scene_sampler_.get());
  const VkExtent2D drawn = screen_->swapchain.size();
  std::printf("Drawing %ux%u on %s\n", drawn.width, drawn.height, gpu_.name());
  std::fflush(stdout);
}

void Renderer::draw(std::span<const Box> boxes, float time_s) {
  FRAMELENS_ZONE("render");
  Frame& frame = frames_[frames_drawn_++ % frames_.size()];
  VkFence finished = frame.finished.get();
  {
    FRAMELENS_ZONE("wait for GPU");
    check(vkWaitForFences(gpu_.device(), 1, &finished, VK_TRUE, UINT64_MAX), "wait for the GPU");
  }
  check(vkResetFences(gpu_.device(), 1, &finished), "reset a fence");
  std::memcpy(frame.boxes.mapped, boxes.data(), boxes.size_bytes());
  frame.box_count = static_cast<uint32_t>(boxes.size());

  const Swapchain::Target* target = nullptr;
  while (target == nullptr) {
    fit_to_window();
    target = screen_->swapchain.acquire(frame.image_available.get());
  }
  record(frame, *target, time_s);
  submit(frame, *target);
  framelens_milestones_collect(milestones_.get());
  screen_->swapchain.present(*target);
}

void Renderer::record(const Frame& frame, const Swapchain::Target& target, float time_s) const {
  FRAMELENS_ZONE("record commands");
  VkCommandBuffer commands = frame.commands;
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vkBeginCommandBuffer(commands, &info), "record commands");
  const VkExtent2D size = screen_->swapchain.size();
  const View view =
      view_at(time_s, static_cast<float>(size.width) / static_cast<float>(size.height));
  VkPipelineLayout layout = passes_.layout.get();
  vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof(view), &view);
  for (const auto point : {VK_PIPELINE_BIND_POINT_COMPUTE, VK_PIPELINE_BIND_POINT_GRAPHICS}) {
    vkCmdBindDescriptorSets(commands, point, layout, 0, 1, &descriptors_, 0, nullptr);
  }

  framelens_milestones_begin_frame(milestones_.get(), commands);
  record_sparks(commands);
  mark(commands, "sparks moved");

  begin_pass(commands, passes_.shadow_pass.get(), shadow_framebuffer_.get(), kShadowSize,
             {kFarthest});
  draw_instances(commands, passes_.cast_shadows, kVerticesPerBox, frame.boxes, frame.box_count);
  vkCmdEndRenderPass(commands);
  mark(commands, "shadows cast");

  begin_pass(commands, passes_.scene_pass.get(), screen_->framebuffer.get(), size,
             {kTransparent, kFarthest});
  gpu_.begin_label(commands, "solids");
  draw_instances(commands, passes_.draw_boxes, kVerticesPerBox, frame.boxes, frame.box_count);
  gpu_.end_label(commands);
  gpu_.begin_label(commands, "fire");
  draw_instances(commands, passes_.draw_sparks, 3, sparks_, kSparkCount);
  gpu_.end_label(commands);
  vkCmdEndRenderPass(commands);
  mark(commands, "scene lit");

  begin_pass(commands, passes_.post_pass.get(), target.framebuffer.get(), size, {kTransparent});
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, passes_.tone_map.get());
  vkCmdDraw(commands, 3, 1, 0, 0);
  vkCmdEndRenderPass(commands);
  mark(commands, "image ready");
  framelens_milestones_end_frame(milestones_.get(), commands);
  check(vkEndCommandBuffer(commands), "record commands");
}

void Renderer::mark(VkCommandBuffer commands, const char* name) const {
  framelens_milestones_mark(milestones_.get(), commands, FRAMELENS_OUTSIDE_PASS, name);
}

// The sparks move after the last frame has drawn them, and before this one does.
void Renderer::record_sparks(VkCommandBuffer commands) const {
  constexpr VkPipelineStageFlags kMoving = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  constexpr VkPipelineStageFlags kDrawing = VK_PIPELINE_STAGE_VERTEX_INPUT_BIT;
  vkCmdPipelineBarrier(commands, kDrawing, kMoving, 0, 0, nullptr, 0, nullptr, 0, nullptr);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, passes_.move_sparks.get());
  vkCmdDispatch(commands, kSparkCount / kSparksPerGroup, 1, 1);
  const VkMemoryBarrier moved{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                              .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT |
                                               VK_ACCESS_SHADER_READ_BIT |
                                               VK_ACCESS_SHADER_WRITE_BIT};
  vkCmdPipelineBarrier(commands, kMoving, kDrawing | kMoving, 0, 1, &moved, 0, nullptr, 0, nullptr);
}

void Renderer::submit(const Frame& frame, const Swapchain::Target& target) const {
  FRAMELENS_ZONE("submit");
  VkSemaphore available = frame.image_available.get();
  VkSemaphore drawn = target.drawn.get();
  const VkPipelineStageFlags waiting_stage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .waitSemaphoreCount = 1,
                          .pWaitSemaphores = &available,
                          .pWaitDstStageMask = &waiting_stage,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &frame.commands,
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = &drawn};
  check(vkQueueSubmit(gpu_.queue(), 1, &info, frame.finished.get()), "submit a frame");
}

}  // namespace example
