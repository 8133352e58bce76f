#include <utility>
#include <vector>

#include "selftest/report.h"
#include "selftest/vulkan_objects.h"

namespace framelens::selftest {
namespace {

class VulkanBench final : public Bench {
 public:
  explicit VulkanBench(std::string_view key) : vk_(key), objects_(vk_) {
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = vk_.family};
    check(vk_.vkCreateCommandPool(vk_.device, &pool, nullptr, &pool_), "vkCreateCommandPool");
    const VkCommandBufferAllocateInfo buffers{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool_,
        .commandBufferCount = kPieces};
    check(vk_.vkAllocateCommandBuffers(vk_.device, &buffers, buffers_.data()),
          "vkAllocateCommandBuffers");
    const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    check(vk_.vkCreateFence(vk_.device, &fence, nullptr, &fence_), "vkCreateFence");
    prepare_memory();
  }
  ~VulkanBench() override { vk_.vkDeviceWaitIdle(vk_.device); }

  uint32_t most_copies(Work /*work*/) const override { return kMostCopies; }

  int64_t run(std::span<const Piece> pieces, Shape shape, bool labelled) override {
    begin_buffer();
    if (shape == Shape::kOnePass) begin_pass(objects_.slots[0], "unnamed");
    for (size_t i = 0; i < pieces.size(); ++i) {
      if (i > 0 && shape == Shape::kSubmits) begin_buffer();
      if (i > 0 && shape == Shape::kOneTarget) wait_for_target();
      const VkDebugUtilsLabelEXT label{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                       .pLabelName = pieces[i].name.c_str()};
      if (labelled) vk_.vkCmdBeginDebugUtilsLabelEXT(commands_, &label);
      add(pieces[i], objects_.slots[shape == Shape::kOneTarget ? 0 : pieces[i].slot],
          shape == Shape::kOnePass);
      if (labelled) vk_.vkCmdEndDebugUtilsLabelEXT(commands_);
    }
    if (shape == Shape::kOnePass) vk_.vkCmdEndRenderPass(commands_);
    return submit_and_wait();
  }

 private:
  using Slot = VulkanObjects::Slot;

  void begin_buffer() {
    commands_ = buffers_[begun_++];
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vk_.vkBeginCommandBuffer(commands_, &info), "vkBeginCommandBuffer");
  }

  int64_t submit_and_wait() {
    const std::span begun = std::span(buffers_).first(std::exchange(begun_, 0));
    for (VkCommandBuffer buffer : begun) check(vk_.vkEndCommandBuffer(buffer), "recording");
    const int64_t start_ns = now_ns();
    for (const VkCommandBuffer& buffer : begun) {
      const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &buffer};
      check(vk_.vkQueueSubmit(vk_.queue, 1, &info, buffer == commands_ ? fence_ : nullptr),
            "vkQueueSubmit");
    }
    check(vk_.vkWaitForFences(vk_.device, 1, &fence_, VK_TRUE, UINT64_MAX), "vkWaitForFences");
    const int64_t time_ns = now_ns() - start_ns;
    check(vk_.vkResetFences(vk_.device, 1, &fence_), "vkResetFences");
    check(vk_.vkResetCommandPool(vk_.device, pool_, 0), "vkResetCommandPool");
    return time_ns;
  }

  void prepare_memory() {
    begin_buffer();
    vk_.vkCmdFillBuffer(commands_, objects_.source, 0, VK_WHOLE_SIZE, 0x12345678);
    for (const Slot& slot : objects_.slots) {
      const VkImageMemoryBarrier barrier{
          .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
          .newLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
          .image = slot.image,
          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
      vk_.vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                               &barrier);
    }
    submit_and_wait();
  }

  void wait_for_target() {
    constexpr VkPipelineStageFlags kStage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                  .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                  .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT |
                                                   VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    vk_.vkCmdPipelineBarrier(commands_, kStage, kStage, 0, 1, &barrier, 0, nullptr, 0, nullptr);
  }

  void begin_pass(const Slot& slot, const std::string& name) {
    vk_.name(VK_OBJECT_TYPE_RENDER_PASS, objects_.pass, name);
    const VkRenderPassBeginInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                     .renderPass = objects_.pass,
                                     .framebuffer = slot.framebuffer,
                                     .renderArea = {{}, {kTargetSide, kTargetSide}}};
    vk_.vkCmdBeginRenderPass(commands_, &info, VK_SUBPASS_CONTENTS_INLINE);
  }

  void bind(const VulkanObjects::Program& program, const Piece& piece) {
    vk_.name(VK_OBJECT_TYPE_PIPELINE, program.pipeline, piece.name);
    vk_.vkCmdBindPipeline(commands_, program.bind_point, program.pipeline);
    vk_.vkCmdPushConstants(commands_, program.layout, program.stage, 0, sizeof(piece.steps),
                           &piece.steps);
  }

  // The layer takes an object's name when a command is recorded, so one object serves every piece.
  void add(const Piece& piece, const Slot& slot, bool in_pass) {
    if (piece.work == Work::kDrawing) {
      if (!in_pass) begin_pass(slot, piece.name);
      bind(objects_.drawing, piece);
      vk_.vkCmdDraw(commands_, 3, piece.copies, 0, 0);
      if (!in_pass) vk_.vkCmdEndRenderPass(commands_);
    } else if (piece.work == Work::kDispatch) {
      bind(objects_.computing, piece);
      vk_.vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE,
                                  objects_.computing.layout, 0, 1, &slot.descriptors, 0, nullptr);
      vk_.vkCmdDispatch(commands_, kGroupsPerCopy, piece.copies, 1);
    } else {
      vk_.name(VK_OBJECT_TYPE_BUFFER, slot.buffer, piece.name);
      const std::vector regions(piece.copies,
                                VkBufferCopy{.size = VkDeviceSize{piece.steps} * kBytesPerStep});
      vk_.vkCmdCopyBuffer(commands_, objects_.source, slot.buffer, piece.copies, regions.data());
    }
  }

  VulkanDevice vk_;
  VulkanObjects objects_;
  VkCommandPool pool_ = nullptr;
  std::array<VkCommandBuffer, kPieces> buffers_{};
  size_t begun_ = 0;
  VkCommandBuffer commands_ = nullptr;  // The last one begun.
  VkFence fence_ = nullptr;
};

}  // namespace

std::unique_ptr<Bench> open_vulkan(std::string_view key) {
  return std::make_unique<VulkanBench>(key);
}

}  // namespace framelens::selftest
