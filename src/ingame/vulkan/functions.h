// The functions of the next layer down, or of the driver. One that the device lacks is null.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>

#include "ingame/vulkan/shader_object.h"

namespace framelens::vulkan {

// Functions that are newer than the oldest headers that framelens builds with.
using EndRendering2Function = void (*)(VkCommandBuffer, const void* end_info);
using BindShadersFunction = void (*)(VkCommandBuffer, uint32_t count,
                                     const VkShaderStageFlagBits* stages,
                                     const ShaderObject* shaders);
using CreateShadersFunction = VkResult (*)(VkDevice, uint32_t count, const ShaderObjectInfo* infos,
                                           const VkAllocationCallbacks*, ShaderObject* shaders);
using DestroyShaderFunction = void (*)(VkDevice, ShaderObject, const VkAllocationCallbacks*);
using ExecuteGeneratedFunction = void (*)(VkCommandBuffer, VkBool32 preprocessed, const void* info);
struct WaitForPresent2Info {
  VkStructureType type;
  const void* next;
  uint64_t present;
  uint64_t timeout;
};
using WaitForPresent2Function = VkResult (*)(VkDevice, VkSwapchainKHR, const WaitForPresent2Info*);

// clang-format off
#define FRAMELENS_NEWER_FUNCTIONS(X) \
  X(CmdBindShadersEXT, BindShadersFunction) X(CmdEndRendering2EXT, EndRendering2Function) \
  X(CmdEndRendering2KHR, EndRendering2Function) X(CreateShadersEXT, CreateShadersFunction) \
  X(CmdExecuteGeneratedCommandsEXT, ExecuteGeneratedFunction) \
  X(DestroyShaderEXT, DestroyShaderFunction) X(WaitForPresent2KHR, WaitForPresent2Function)

#define FRAMELENS_INSTANCE_FUNCTIONS(X) \
  X(DestroyInstance) X(DestroySurfaceKHR) X(EnumerateDeviceExtensionProperties) \
  X(GetPhysicalDeviceFeatures) X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties) \
  X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceFeatures2) \
  X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceSurfaceCapabilitiesKHR)

#define FRAMELENS_VERTEX_DRAWS(X) \
  X(CmdDraw) X(CmdDrawIndexed) X(CmdDrawIndexedIndirect) X(CmdDrawIndexedIndirectCount) \
  X(CmdDrawIndexedIndirectCountAMD) X(CmdDrawIndexedIndirectCountKHR) X(CmdDrawIndirect) \
  X(CmdDrawIndirectByteCountEXT) X(CmdDrawIndirectCount) X(CmdDrawIndirectCountAMD) \
  X(CmdDrawIndirectCountKHR) X(CmdDrawMultiEXT) X(CmdDrawMultiIndexedEXT)

#define FRAMELENS_MESH_DRAWS(X) \
  X(CmdDrawMeshTasksEXT) X(CmdDrawMeshTasksIndirectCountEXT) X(CmdDrawMeshTasksIndirectCountNV) \
  X(CmdDrawMeshTasksIndirectEXT) X(CmdDrawMeshTasksIndirectNV) X(CmdDrawMeshTasksNV) \
  X(CmdDrawClusterHUAWEI) X(CmdDrawClusterIndirectHUAWEI)

#define FRAMELENS_TRANSFERS_WITH_TWINS(X) \
  X(CmdBlitImage) X(CmdBlitImage2) X(CmdBlitImage2KHR) X(CmdCopyBuffer) X(CmdCopyBuffer2) \
  X(CmdCopyBuffer2KHR) X(CmdCopyBufferToImage) X(CmdCopyBufferToImage2) \
  X(CmdCopyBufferToImage2KHR) X(CmdCopyImage) X(CmdCopyImage2) X(CmdCopyImage2KHR) \
  X(CmdCopyImageToBuffer) X(CmdCopyImageToBuffer2) X(CmdCopyImageToBuffer2KHR) X(CmdResolveImage) \
  X(CmdResolveImage2) X(CmdResolveImage2KHR)

#define FRAMELENS_DEVICE_FUNCTIONS(X) \
  FRAMELENS_VERTEX_DRAWS(X) FRAMELENS_MESH_DRAWS(X) FRAMELENS_TRANSFERS_WITH_TWINS(X) \
  X(AcquireNextImage2KHR) X(AcquireNextImageKHR) X(AllocateCommandBuffers) X(AllocateMemory) \
  X(BeginCommandBuffer) X(BindBufferMemory) X(CmdBeginQuery) X(CmdBeginQueryIndexedEXT) \
  X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdBeginRenderPass2KHR) X(CmdBeginRendering) \
  X(CmdBeginRenderingKHR) X(CmdBindPipeline) X(CmdBuildAccelerationStructuresIndirectKHR) \
  X(CmdBuildAccelerationStructuresKHR) X(CmdClearColorImage) X(CmdClearDepthStencilImage) \
  X(CmdCopyQueryPoolResults) X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchBaseKHR) \
  X(CmdDispatchIndirect) X(CmdEndQuery) X(CmdEndQueryIndexedEXT) X(CmdEndRenderPass) \
  X(CmdEndRenderPass2) X(CmdEndRenderPass2KHR) X(CmdEndRendering) X(CmdEndRenderingKHR) \
  X(CmdExecuteCommands) X(CmdExecuteGeneratedCommandsNV) X(CmdFillBuffer) X(CmdNextSubpass) \
  X(CmdNextSubpass2) X(CmdNextSubpass2KHR) X(CmdPipelineBarrier) X(CmdResetQueryPool) \
  X(CmdTraceRaysIndirect2KHR) X(CmdTraceRaysIndirectKHR) X(CmdTraceRaysKHR) X(CmdTraceRaysNV) \
  X(CmdUpdateBuffer) X(CmdWriteTimestamp) X(CreateBuffer) X(CreateCommandPool) \
  X(CreateComputePipelines) X(CreateFence) X(CreateGraphicsPipelines) X(CreateImage) \
  X(CreateImageView) X(CreateQueryPool) X(CreateRayTracingPipelinesKHR) \
  X(CreateRayTracingPipelinesNV) X(CreateRenderPass) X(CreateRenderPass2) X(CreateRenderPass2KHR) \
  X(CreateShaderModule) X(CreateSwapchainKHR) X(DestroyBuffer) X(DestroyCommandPool) \
  X(DestroyDevice) X(DestroyFence) X(DestroyFramebuffer) X(DestroyImage) X(DestroyImageView) \
  X(DestroyPipeline) X(DestroyQueryPool) X(DestroyRenderPass) X(DestroyShaderModule) \
  X(DestroySwapchainKHR) X(DeviceWaitIdle) X(EndCommandBuffer) X(FreeCommandBuffers) \
  X(FreeMemory) X(GetBufferMemoryRequirements) X(GetDeviceQueue) X(GetDeviceQueue2) \
  X(GetFenceStatus) X(GetQueryPoolResults) X(MapMemory) X(QueuePresentKHR) X(QueueSubmit) \
  X(QueueSubmit2) X(QueueSubmit2KHR) X(QueueWaitIdle) X(ResetFences) X(WaitForFences) \
  X(WaitForPresentKHR) X(WaitSemaphores) X(WaitSemaphoresKHR) \
  X(CmdBeginConditionalRenderingEXT) X(CmdEndConditionalRenderingEXT) X(ResetCommandBuffer) \
  X(ResetCommandPool) X(CreateDescriptorSetLayout) X(CreatePipelineLayout) X(CreateSampler) \
  X(DestroyDescriptorSetLayout) X(DestroyPipelineLayout) X(DestroySampler) \
  X(GetBufferDeviceAddressKHR) X(CreateSemaphore) X(DestroySemaphore) X(GetSwapchainImagesKHR)

// These belong to an instance extension, so some loaders and layers give them out only through
// vkGetInstanceProcAddr.
#define FRAMELENS_DEBUG_UTILS_FUNCTIONS(X) \
  X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(QueueBeginDebugUtilsLabelEXT) \
  X(QueueEndDebugUtilsLabelEXT) X(SetDebugUtilsObjectNameEXT)
// clang-format on

#define FRAMELENS_DECLARE_FUNCTION(name) PFN_vk##name name;
#define FRAMELENS_DECLARE_NEWER_FUNCTION(name, Type) Type name;

struct InstanceFunctions {
  PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
  FRAMELENS_INSTANCE_FUNCTIONS(FRAMELENS_DECLARE_FUNCTION)
};

struct DeviceFunctions {
  PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
  FRAMELENS_DEVICE_FUNCTIONS(FRAMELENS_DECLARE_FUNCTION)
  FRAMELENS_DEBUG_UTILS_FUNCTIONS(FRAMELENS_DECLARE_FUNCTION)
  FRAMELENS_NEWER_FUNCTIONS(FRAMELENS_DECLARE_NEWER_FUNCTION)
};

// "vkQueuePresentKHR" for &DeviceFunctions::QueuePresentKHR.
template <auto kFunction>
inline constexpr std::string_view kFunctionName;
#define FRAMELENS_NAME_FUNCTION(name, ...) \
  template <>                              \
  inline constexpr std::string_view kFunctionName<&DeviceFunctions::name> = "vk" #name;
FRAMELENS_DEVICE_FUNCTIONS(FRAMELENS_NAME_FUNCTION)
FRAMELENS_NEWER_FUNCTIONS(FRAMELENS_NAME_FUNCTION)

// Sets `function` to what vkGetInstanceProcAddr or vkGetDeviceProcAddr gives for `name`.
template <typename Function, typename Getter, typename Handle>
void load_function(Function& function, Getter get, Handle handle, const char* name) {
  function = reinterpret_cast<Function>(get(handle, name));
}

}  // namespace framelens::vulkan
