// The functions of the next layer down, or of the driver. One that the device lacks is null.
#pragma once

#include <vulkan/vulkan_core.h>

namespace framelens::vulkan {

// Functions that are newer than the oldest headers that framelens builds with.
using EndRendering2Function = void (*)(VkCommandBuffer, const void* end_info);
using BindShadersFunction = void (*)(VkCommandBuffer, uint32_t count,
                                     const VkShaderStageFlagBits* stages, const void* shaders);

// clang-format off
#define FRAMELENS_INSTANCE_FUNCTIONS(X) \
  X(DestroyInstance) X(DestroySurfaceKHR) X(EnumerateDeviceExtensionProperties) \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties) \
  X(GetPhysicalDeviceQueueFamilyProperties)

#define FRAMELENS_DEVICE_FUNCTIONS(X) \
  X(AllocateCommandBuffers) X(AllocateMemory) X(BeginCommandBuffer) X(BindBufferMemory) \
  X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdBeginRenderPass2KHR) X(CmdBeginRendering) \
  X(CmdBeginRenderingKHR) X(CmdBindPipeline) X(CmdCopyBuffer) X(CmdCopyQueryPoolResults) \
  X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchBaseKHR) X(CmdDispatchIndirect) \
  X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdEndRenderPass2KHR) X(CmdEndRendering) \
  X(CmdEndRenderingKHR) X(CmdExecuteCommands) X(CmdFillBuffer) X(CmdPipelineBarrier) \
  X(CmdResetQueryPool) X(CmdWriteTimestamp) X(CreateBuffer) X(CreateCommandPool) \
  X(CreateComputePipelines) X(CreateFence) X(CreateImageView) X(CreateQueryPool) \
  X(CreateRenderPass) X(CreateRenderPass2) X(CreateRenderPass2KHR) X(CreateShaderModule) \
  X(CreateSwapchainKHR) X(DestroyBuffer) X(DestroyCommandPool) X(DestroyDevice) X(DestroyFence) \
  X(DestroyImageView) X(DestroyPipeline) X(DestroyQueryPool) X(DestroyRenderPass) \
  X(DestroyShaderModule) X(DestroySwapchainKHR) X(DeviceWaitIdle) X(EndCommandBuffer) \
  X(FreeCommandBuffers) X(FreeMemory) X(GetBufferMemoryRequirements) X(GetDeviceQueue) \
  X(GetDeviceQueue2) X(GetFenceStatus) X(MapMemory) X(QueuePresentKHR) X(QueueSubmit) \
  X(QueueSubmit2) X(QueueSubmit2KHR) X(QueueWaitIdle) X(ResetFences) X(WaitForFences) \
  X(WaitSemaphores) X(WaitSemaphoresKHR)

// These belong to an instance extension, so some loaders and layers give them out only through
// vkGetInstanceProcAddr.
#define FRAMELENS_DEBUG_UTILS_FUNCTIONS(X) \
  X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(SetDebugUtilsObjectNameEXT)
// clang-format on

#define FRAMELENS_DECLARE_FUNCTION(name) PFN_vk##name name;

struct InstanceFunctions {
  PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
  FRAMELENS_INSTANCE_FUNCTIONS(FRAMELENS_DECLARE_FUNCTION)
};

struct DeviceFunctions {
  PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
  FRAMELENS_DEVICE_FUNCTIONS(FRAMELENS_DECLARE_FUNCTION)
  FRAMELENS_DEBUG_UTILS_FUNCTIONS(FRAMELENS_DECLARE_FUNCTION)
  BindShadersFunction CmdBindShadersEXT;
  EndRendering2Function CmdEndRendering2EXT;
  EndRendering2Function CmdEndRendering2KHR;
};

// Sets `function` to what vkGetInstanceProcAddr or vkGetDeviceProcAddr gives for `name`.
template <typename Function, typename Getter, typename Handle>
void load_function(Function& function, Getter get, Handle handle, const char* name) {
  function = reinterpret_cast<Function>(get(handle, name));
}

}  // namespace framelens::vulkan
