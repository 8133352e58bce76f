// Follows the game's command buffers, and puts timestamps around their passes and dispatches.
//
// Resets need no hook: a buffer must be begun again before it can run, and gives up its old
// Recording then.
#include <span>

#include "ingame/runtime/runtime.h"
#include "ingame/vulkan/device.h"
#include "ingame/vulkan/hooks.h"

namespace framelens::vulkan {
namespace {

using wire::GpuKind;

// One command of the game's, and the buffer that it goes into.
class Command {
 public:
  explicit Command(VkCommandBuffer handle)
      : device(device_of(handle)), buffer_(device.command_buffers.find(handle)) {}

  // Calls `work` with the CommandBuffer, if that is being timed. Should it fail, the marks no
  // longer match the commands, and the buffer goes untimed.
  template <typename Work>
  void if_timed(const Work& work) {
    if (buffer_ == nullptr || !buffer_->recording || guarded([&] { work(*buffer_); })) return;
    buffer_->spoilt_recording = std::move(buffer_->recording);
    buffer_->why_untimed = Note::kOutOfMemory;
  }

  Device& device;

 private:
  CommandBuffer* buffer_;
};

std::string_view label_of(const CommandBuffer& buffer) {
  return buffer.labels.empty() ? std::string_view() : buffer.labels.back();
}

VkResult create_command_pool(VkDevice handle, const VkCommandPoolCreateInfo* info,
                             const VkAllocationCallbacks* allocator, VkCommandPool* pool) {
  Device& device = device_of(handle);
  const VkResult result = device.next.CreateCommandPool(handle, info, allocator, pool);
  if (result == VK_SUCCESS && (info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) == 0 &&
      info->queueFamilyIndex < device.families.size() &&
      !device.families[info->queueFamilyIndex].obstacle) {
    guarded([&] { device.command_pools.insert(*pool, {}); });
  }
  return result;
}

void destroy_command_pool(VkDevice handle, VkCommandPool pool,
                          const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  if (const CommandPool* known = device.command_pools.find(pool)) {
    for (VkCommandBuffer buffer : known->buffers) device.command_buffers.erase(buffer);
    device.command_pools.erase(pool);
  }
  device.next.DestroyCommandPool(handle, pool, allocator);
}

VkResult allocate_command_buffers(VkDevice handle, const VkCommandBufferAllocateInfo* info,
                                  VkCommandBuffer* buffers) {
  Device& device = device_of(handle);
  const VkResult result = device.next.AllocateCommandBuffers(handle, info, buffers);
  CommandPool* pool = device.command_pools.find(info->commandPool);
  if (result != VK_SUCCESS || pool == nullptr) return result;
  guarded([&] {
    for (VkCommandBuffer buffer : std::span(buffers, info->commandBufferCount)) {
      pool->buffers.insert(buffer);
      device.command_buffers.insert(
          buffer, {.secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY});
    }
  });
  return result;
}

void free_command_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                          const VkCommandBuffer* buffers) {
  Device& device = device_of(handle);
  if (CommandPool* known = device.command_pools.find(pool)) {
    for (VkCommandBuffer buffer : std::span(buffers, count)) {
      known->buffers.erase(buffer);
      device.command_buffers.erase(buffer);
    }
  }
  device.next.FreeCommandBuffers(handle, pool, count, buffers);
}

VkResult begin_command_buffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
  Device& device = device_of(handle);
  const VkResult result = device.next.BeginCommandBuffer(handle, info);
  CommandBuffer* buffer = device.command_buffers.find(handle);
  if (buffer == nullptr) return result;

  *buffer = {.secondary = buffer->secondary};
  if (buffer->secondary && (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0) {
    return result;  // It is part of a pass that its primary times.
  }
  if (result != VK_SUCCESS || !runtime::recording()) {
    buffer->why_untimed = Note::kRecordedEarlier;
    return result;
  }
  const bool simultaneous = (info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;
  guarded([&] {
    buffer->recording =
        std::make_shared<Recording>(handle, simultaneous, device.next, *device.blocks);
  });
  return result;
}

VkRenderingFlags flags_of(const VkRenderPassBeginInfo& /*info*/) { return 0; }
VkRenderingFlags flags_of(const VkRenderingInfo& info) { return info.flags; }

// Timestamps go outside the pass, where they take one query even with multiview, and are allowed
// even if its contents are secondary buffers. The parts of a suspended pass make one span.
template <auto kNext, typename Info, typename... Rest>
void begin_pass(VkCommandBuffer handle, const Info* info, Rest... rest) {
  Command command(handle);
  command.if_timed([&](CommandBuffer& buffer) {
    buffer.in_pass = true;
    buffer.pass_will_suspend = (flags_of(*info) & VK_RENDERING_SUSPENDING_BIT) != 0;
    if ((flags_of(*info) & VK_RENDERING_RESUMING_BIT) != 0) return;
    const Name name = command.device.names.of_pass(*info, label_of(buffer));
    buffer.recording->start_span(GpuKind::kPass, name.view());
  });
  (command.device.next.*kNext)(handle, info, rest...);
}

template <auto kNext, typename... Rest>
void end_pass(VkCommandBuffer handle, Rest... rest) {
  Command command(handle);
  (command.device.next.*kNext)(handle, rest...);
  command.if_timed([](CommandBuffer& buffer) {
    buffer.in_pass = false;
    if (buffer.pass_will_suspend) {
      buffer.recording->suspend_pass();
    } else {
      buffer.recording->end_span(GpuKind::kPass);
    }
  });
}

std::optional<GroupCounts> groups_of(uint32_t x, uint32_t y, uint32_t z) { return {{x, y, z}}; }
std::optional<GroupCounts> groups_of(uint32_t /*base_x*/, uint32_t /*base_y*/, uint32_t /*base_z*/,
                                     uint32_t x, uint32_t y, uint32_t z) {
  return {{x, y, z}};
}
std::optional<GroupCounts> groups_of(VkBuffer /*buffer*/, VkDeviceSize /*offset*/) { return {}; }

// Tile shading allows a dispatch inside a pass. It then counts as part of the pass.
template <auto kNext, typename... Arguments>
void dispatch(VkCommandBuffer handle, Arguments... arguments) {
  Command command(handle);
  command.if_timed([&](CommandBuffer& buffer) {
    if (buffer.in_pass) return;
    const Name name = command.device.names.of_dispatch(buffer.compute_pipeline,
                                                       groups_of(arguments...), label_of(buffer));
    buffer.recording->start_span(GpuKind::kDispatch, name.view());
  });
  (command.device.next.*kNext)(handle, arguments...);
  command.if_timed([](CommandBuffer& buffer) {
    if (!buffer.in_pass) buffer.recording->end_span(GpuKind::kDispatch);
  });
}

void bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline) {
  device_of(handle).next.CmdBindPipeline(handle, point, pipeline);
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  Command(handle).if_timed([&](CommandBuffer& buffer) { buffer.compute_pipeline = pipeline; });
}

void bind_shaders(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits* stages,
                  const void* shaders) {
  device_of(handle).next.CmdBindShadersEXT(handle, count, stages, shaders);
  for (const VkShaderStageFlagBits stage : std::span(stages, count)) {
    if (stage != VK_SHADER_STAGE_COMPUTE_BIT) continue;
    Command(handle).if_timed([](CommandBuffer& buffer) { buffer.compute_pipeline = {}; });
  }
}

// The call is split where a secondary runs again, so that its earlier timestamps can be saved.
void execute_commands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer* secondaries) {
  Command command(handle);
  Device& device = command.device;
  uint32_t executed = 0;
  const auto execute_up_to = [&](uint32_t end) {
    if (end == executed) return;
    device.next.CmdExecuteCommands(handle, end - executed, secondaries + executed);
    executed = end;
  };
  command.if_timed([&](CommandBuffer& buffer) {
    if (buffer.in_pass) return;
    for (uint32_t index = 0; index < count; ++index) {
      const CommandBuffer* secondary = device.command_buffers.find(secondaries[index]);
      if (secondary == nullptr || !secondary->recording) {
        if (secondary != nullptr && secondary->why_untimed) say(*secondary->why_untimed);
        buffer.recording->suspend_pass();  // For all we know.
        continue;
      }
      if (buffer.recording->is_overwritten_by(*secondary->recording)) {
        execute_up_to(index);
        buffer.recording->save_from(*secondary->recording);
      }
      buffer.recording->append(secondary->recording);
    }
  });
  execute_up_to(count);
}

void begin_label(VkCommandBuffer handle, const VkDebugUtilsLabelEXT* label) {
  Command command(handle);
  command.if_timed([&](CommandBuffer& buffer) {
    buffer.labels.emplace_back(label->pLabelName != nullptr ? label->pLabelName : "");
  });
  if (const auto next = command.device.next.CmdBeginDebugUtilsLabelEXT) next(handle, label);
}

void end_label(VkCommandBuffer handle) {
  Command command(handle);
  command.if_timed([](CommandBuffer& buffer) {
    // The label may have begun in an earlier buffer.
    if (!buffer.labels.empty()) buffer.labels.pop_back();
  });
  if (const auto next = command.device.next.CmdEndDebugUtilsLabelEXT) next(handle);
}

}  // namespace

PFN_vkVoidFunction find_command_hook(std::string_view name) {
  FRAMELENS_HOOK(CreateCommandPool, create_command_pool);
  FRAMELENS_HOOK(DestroyCommandPool, destroy_command_pool);
  FRAMELENS_HOOK(AllocateCommandBuffers, allocate_command_buffers);
  FRAMELENS_HOOK(FreeCommandBuffers, free_command_buffers);
  FRAMELENS_HOOK(BeginCommandBuffer, begin_command_buffer);
  FRAMELENS_HOOK_TEMPLATE(CmdBeginRenderPass, begin_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdBeginRenderPass2, begin_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdBeginRenderPass2KHR, begin_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdBeginRendering, begin_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdBeginRenderingKHR, begin_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRenderPass, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRenderPass2, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRenderPass2KHR, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRendering, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRenderingKHR, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRendering2EXT, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRendering2KHR, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdDispatch, dispatch);
  FRAMELENS_HOOK_TEMPLATE(CmdDispatchBase, dispatch);
  FRAMELENS_HOOK_TEMPLATE(CmdDispatchBaseKHR, dispatch);
  FRAMELENS_HOOK_TEMPLATE(CmdDispatchIndirect, dispatch);
  FRAMELENS_HOOK(CmdBindPipeline, bind_pipeline);
  FRAMELENS_HOOK(CmdBindShadersEXT, bind_shaders);
  FRAMELENS_HOOK(CmdExecuteCommands, execute_commands);
  FRAMELENS_HOOK(CmdBeginDebugUtilsLabelEXT, begin_label);
  FRAMELENS_HOOK(CmdEndDebugUtilsLabelEXT, end_label);
  return nullptr;
}

}  // namespace framelens::vulkan
