// Follows command buffers and their passes, which the rules for queries depend on.
#include <algorithm>

#include "driver.h"

namespace fake {
namespace {

VkResult allocate(VkDevice handle, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* out) {
  Device& device = device_of(handle);
  const VkResult result = NEXT(device, vkAllocateCommandBuffers)(handle, info, out);
  if (result != VK_SUCCESS) return result;
  for (VkCommandBuffer buffer : std::span(out, info->commandBufferCount)) {
    device.buffers[buffer] = {.family = device.pool_families[info->commandPool]};
  }
  return result;
}

VkResult begin_buffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
  Device& device = device_of(handle);
  CommandBuffer& buffer = device.buffers[handle];
  buffer = {.family = buffer.family};
  if ((info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0) {
    const VkCommandBufferInheritanceInfo& inherited = *info->pInheritanceInfo;
    buffer.in_pass = true;
    if (inherited.renderPass != VK_NULL_HANDLE) {
      buffer.view_masks = {device.view_masks[inherited.renderPass].at(inherited.subpass)};
    } else {
      buffer.view_masks = {
          find_in_chain<VkCommandBufferInheritanceRenderingInfo>(
              inherited.pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO)
              ->viewMask};
    }
  }
  return NEXT(device, vkBeginCommandBuffer)(handle, info);
}

VkResult end_buffer(VkCommandBuffer handle) {
  Device& device = device_of(handle);
  if (!device.buffers[handle].active.empty()) misuse("a query outlasts its command buffer");
  return NEXT(device, vkEndCommandBuffer)(handle);
}

VkResult create_pass(VkDevice handle, const VkRenderPassCreateInfo* info,
                     const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
  Device& device = device_of(handle);
  const VkResult result = NEXT(device, vkCreateRenderPass)(handle, info, allocator, pass);
  std::vector<uint32_t> masks(info->subpassCount);
  if (const auto* multiview = find_in_chain<VkRenderPassMultiviewCreateInfo>(
          info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO)) {
    std::copy_n(multiview->pViewMasks, multiview->subpassCount, masks.begin());
  }
  if (result == VK_SUCCESS) device.view_masks[*pass] = masks;
  return result;
}

VkResult create_pass2(VkDevice handle, const VkRenderPassCreateInfo2* info,
                      const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
  Device& device = device_of(handle);
  const VkResult result = NEXT(device, vkCreateRenderPass2)(handle, info, allocator, pass);
  std::vector<uint32_t> masks;
  for (const VkSubpassDescription2& subpass : std::span(info->pSubpasses, info->subpassCount)) {
    masks.push_back(subpass.viewMask);
  }
  if (result == VK_SUCCESS) device.view_masks[*pass] = masks;
  return result;
}

template <typename... Rest>
void begin_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo* info, Rest... /*rest*/) {
  Device& device = device_of(handle);
  CommandBuffer& buffer = device.buffers[handle];
  buffer.in_pass = true;
  buffer.will_suspend = false;
  buffer.view_masks = device.view_masks[info->renderPass];
}

void begin_rendering(VkCommandBuffer handle, const VkRenderingInfo* info) {
  CommandBuffer& buffer = device_of(handle).buffers[handle];
  buffer.in_pass = true;
  buffer.will_suspend = (info->flags & VK_RENDERING_SUSPENDING_BIT) != 0;
  buffer.view_masks = {info->viewMask};
  if ((info->flags & VK_RENDERING_RESUMING_BIT) != 0) {
    buffer.steps.push_back({Step::Kind::kResumePass});
  }
}

template <typename... Rest>
void end_subpass(VkCommandBuffer handle, Rest... /*rest*/) {
  CommandBuffer& buffer = device_of(handle).buffers[handle];
  if (std::ranges::any_of(buffer.active, &ActiveQuery::begun_in_pass)) {
    misuse("a query outlasts its subpass");
  }
  buffer.view_masks.erase(buffer.view_masks.begin());
  buffer.in_pass = !buffer.view_masks.empty();
  if (buffer.will_suspend) buffer.steps.push_back({Step::Kind::kSuspendPass});
}

void execute(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer* secondaries) {
  Device& device = device_of(handle);
  CommandBuffer& buffer = device.buffers[handle];
  if (!buffer.active.empty() && device.features.inheritedQueries == VK_FALSE) {
    misuse("a query is active around secondary buffers without inheritedQueries");
  }
  for (VkCommandBuffer secondary : std::span(secondaries, count)) {
    const std::vector<Step>& steps = device.buffers[secondary].steps;
    buffer.steps.insert(buffer.steps.end(), steps.begin(), steps.end());
  }
}

}  // namespace

void require_family(const CommandBuffer& buffer, VkQueueFlags flags, const std::string& command) {
  if ((families().at(buffer.family).queueFlags & flags) != 0) return;
  misuse(command + " is not allowed in family " + std::to_string(buffer.family));
}

#define OBSERVE(name, observer)                              \
  HOOK(name, [](VkCommandBuffer handle, auto... arguments) { \
    observer(handle, arguments...);                          \
    NEXT(device_of(handle), name)(handle, arguments...);     \
  })

Hooks command_hooks() {
  return {HOOK(vkAllocateCommandBuffers, allocate),   HOOK(vkBeginCommandBuffer, begin_buffer),
          HOOK(vkEndCommandBuffer, end_buffer),       HOOK(vkCreateRenderPass, create_pass),
          HOOK(vkCreateRenderPass2, create_pass2),    OBSERVE(vkCmdBeginRenderPass, begin_pass),
          OBSERVE(vkCmdBeginRenderPass2, begin_pass), OBSERVE(vkCmdBeginRendering, begin_rendering),
          OBSERVE(vkCmdNextSubpass, end_subpass),     OBSERVE(vkCmdNextSubpass2, end_subpass),
          OBSERVE(vkCmdEndRenderPass, end_subpass),   OBSERVE(vkCmdEndRenderPass2, end_subpass),
          OBSERVE(vkCmdEndRendering, end_subpass),    OBSERVE(vkCmdExecuteCommands, execute)};
}

}  // namespace fake
