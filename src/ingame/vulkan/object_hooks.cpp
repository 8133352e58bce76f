// Follows the objects that GPU work is named after, and times the compilation of pipelines.
#include "ingame/gpu/reporting.h"
#include "ingame/vulkan/device.h"
#include "ingame/vulkan/hooks.h"

namespace framelens::vulkan {
namespace {

template <auto kNext, typename Info, typename Object>
VkResult create(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator,
                Object* object) {
  Device& device = device_of(handle);
  const VkResult result = (device.next.*kNext)(handle, info, allocator, object);
  if (result == VK_SUCCESS) guarded([&] { device.objects.add(*object, *info); });
  return result;
}

template <auto kNext, typename Object>
void destroy(VkDevice handle, Object object, const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  device.objects.remove(object);
  (device.next.*kNext)(handle, object, allocator);
}

template <typename Info>
void add_pipelines(Device& device, uint32_t count, const Info* infos, const VkPipeline* pipelines) {
  // Some may have been made although the call failed; the others are null.
  for (uint32_t index = 0; index < count; ++index) {
    if (pipelines[index] == VK_NULL_HANDLE) continue;
    guarded([&] { device.objects.add(pipelines[index], infos[index]); });
  }
}

template <auto kNext, typename... Arguments>
VkResult compile(VkDevice handle, Arguments... arguments) {
  const gpu::ApiZone zone(kFunctionName<kNext>);
  return (device_of(handle).next.*kNext)(handle, arguments...);
}

template <auto kNext, typename Info>
VkResult create_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count, const Info* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  const VkResult result = compile<kNext>(handle, cache, count, infos, allocator, pipelines);
  Device& device = device_of(handle);
  // Only draws are named after graphics pipelines, of which a game may have 100,000.
  if (!std::is_same_v<Info, VkGraphicsPipelineCreateInfo> ||
      device.settings.counting == wire::GpuCounting::kDraws) {
    add_pipelines(device, count, infos, pipelines);
  }
  return result;
}

// The pipelines of a deferred call do not exist yet, and so lack the names of their shaders.
VkResult create_ray_pipelines(VkDevice handle, VkDeferredOperationKHR deferred,
                              VkPipelineCache cache, uint32_t count,
                              const VkRayTracingPipelineCreateInfoKHR* infos,
                              const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  const VkResult result = compile<&DeviceFunctions::CreateRayTracingPipelinesKHR>(
      handle, deferred, cache, count, infos, allocator, pipelines);
  if (result != VK_OPERATION_DEFERRED_KHR)
    add_pipelines(device_of(handle), count, infos, pipelines);
  return result;
}

VkResult allocate_memory(VkDevice handle, const VkMemoryAllocateInfo* info,
                         const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  Device& device = device_of(handle);
  const VkResult result = device.next.AllocateMemory(handle, info, allocator, memory);
  if (result == VK_SUCCESS) guarded([&] { device.heaps->add(*memory, *info); });
  return result;
}

void free_memory(VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  device.heaps->remove(memory);
  device.next.FreeMemory(handle, memory, allocator);
}

VkResult set_object_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  Device& device = device_of(handle);
  guarded([&] { device.objects.rename(*info); });
  const auto next = device.next.SetDebugUtilsObjectNameEXT;
  return next != nullptr ? next(handle, info) : VK_SUCCESS;
}

}  // namespace

PFN_vkVoidFunction find_object_hook(std::string_view name) {
  FRAMELENS_HOOK_TEMPLATE(CreateImageView, create);
  FRAMELENS_HOOK_TEMPLATE(CreateRenderPass, create);
  FRAMELENS_HOOK_TEMPLATE(CreateRenderPass2, create);
  FRAMELENS_HOOK_TEMPLATE(CreateRenderPass2KHR, create);
  FRAMELENS_HOOK_TEMPLATE(CreateShaderModule, create);
  FRAMELENS_HOOK_TEMPLATE(CreateBuffer, create);
  FRAMELENS_HOOK_TEMPLATE(CreateImage, create);
  FRAMELENS_HOOK_TEMPLATE(CreateQueryPool, create);
  FRAMELENS_HOOK_TEMPLATE(CreateComputePipelines, create_pipelines);
  FRAMELENS_HOOK_TEMPLATE(CreateGraphicsPipelines, create_pipelines);
  FRAMELENS_HOOK_TEMPLATE(CreateRayTracingPipelinesNV, create_pipelines);
  FRAMELENS_HOOK_TEMPLATE(CreateShadersEXT, compile);
  FRAMELENS_HOOK(CreateRayTracingPipelinesKHR, create_ray_pipelines);
  FRAMELENS_HOOK(AllocateMemory, allocate_memory);
  FRAMELENS_HOOK(FreeMemory, free_memory);
  FRAMELENS_HOOK_TEMPLATE(DestroyBuffer, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyFramebuffer, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyImage, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyQueryPool, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyImageView, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyPipeline, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyRenderPass, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyShaderModule, destroy);
  FRAMELENS_HOOK(SetDebugUtilsObjectNameEXT, set_object_name);
  return nullptr;
}

}  // namespace framelens::vulkan
