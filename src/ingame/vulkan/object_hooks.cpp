// Follows the objects that GPU work is named after.
#include "ingame/runtime/runtime.h"
#include "ingame/vulkan/device.h"
#include "ingame/vulkan/hooks.h"

namespace framelens::vulkan {
namespace {

template <auto kNext, typename Info, typename Object>
VkResult create(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator,
                Object* object) {
  Device& device = device_of(handle);
  const VkResult result = (device.next.*kNext)(handle, info, allocator, object);
  if (result == VK_SUCCESS && runtime::recording()) {
    guarded([&] { device.names.add(*object, *info); });
  }
  return result;
}

template <auto kNext, typename Object>
void destroy(VkDevice handle, Object object, const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  device.names.remove(object);
  (device.next.*kNext)(handle, object, allocator);
}

VkResult create_compute_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                  const VkComputePipelineCreateInfo* infos,
                                  const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  Device& device = device_of(handle);
  const VkResult result =
      device.next.CreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
  if (!runtime::recording()) return result;
  // Some may have been made although the call failed; the others are null.
  for (uint32_t index = 0; index < count; ++index) {
    if (pipelines[index] == VK_NULL_HANDLE) continue;
    guarded([&] { device.names.add(pipelines[index], infos[index]); });
  }
  return result;
}

VkResult set_object_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  Device& device = device_of(handle);
  guarded([&] { device.names.rename(*info); });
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
  FRAMELENS_HOOK(CreateComputePipelines, create_compute_pipelines);
  FRAMELENS_HOOK_TEMPLATE(DestroyImageView, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyPipeline, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyRenderPass, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyShaderModule, destroy);
  FRAMELENS_HOOK(SetDebugUtilsObjectNameEXT, set_object_name);
  return nullptr;
}

}  // namespace framelens::vulkan
