// Follows the objects that GPU work is named after or that pipelines are made of, and times the
// compilation of pipelines.
#include "ingame/gpu/reporting.h"
#include "ingame/runtime/clock.h"
#include "ingame/vulkan/device.h"
#include "ingame/vulkan/hooks.h"

namespace framelens::vulkan {
namespace {

template <auto kNext, typename Info, typename Object>
VkResult create(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator,
                Object* object) {
  Device& device = device_of(handle);
  const VkResult result = [&] {
    if constexpr (std::is_same_v<Object, VkImageView>) {
      if (device.overlays) return device.overlays->create_view(*info, allocator, object);
    }
    return (device.next.*kNext)(handle, info, allocator, object);
  }();
  if (result != VK_SUCCESS) return result;
  guarded([&] {
    if constexpr (requires { device.objects.add(*object, *info); })
      device.objects.add(*object, *info);
    if constexpr (requires { device.pipelines.add(*object, *info); }) {
      device.pipelines.add(*object, *info);
    }
    if constexpr (std::is_same_v<Object, VkShaderModule>) {
      if (device.profiler) device.profiler->add(*object, *info);
    }
  });
  return result;
}

template <auto kNext, typename Object>
void destroy(VkDevice handle, Object object, const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  if constexpr (requires { device.objects.remove(object); }) device.objects.remove(object);
  if constexpr (requires { device.pipelines.remove(object); }) device.pipelines.remove(object);
  if constexpr (std::is_same_v<Object, VkShaderModule>) {
    if (device.profiler) device.profiler->remove(object);
  }
  (device.next.*kNext)(handle, object, allocator);
}

template <typename Info, typename Object>
void add_pipeline(Device& device, Object object, const Info& info, const Pipelines::Call& call) {
  if constexpr (requires { device.objects.add(object, info); }) {
    // Only draws are named after graphics pipelines, of which a game may have 100,000.
    if (!std::is_same_v<Info, VkGraphicsPipelineCreateInfo> ||
        device.settings.counting == wire::GpuCounting::kDraws) {
      device.objects.add(object, info);
    }
  }
  device.pipelines.add(object, info, call);
}

// A call's create infos, with --shader-profile's shaders in place of the game's.
template <typename Info>
class ProfiledInfos {
 public:
  ProfiledInfos(Device& device, std::span<const Info> infos) : infos_(infos.data()) {
    if (!device.profiler) return;
    if constexpr (requires(Info info) { device.profiler->edit(info, *substitutes_); }) {
      const bool edited = guarded([&] {
        copies_.assign(infos.begin(), infos.end());
        substitutes_.emplace(*device.profiler);
        for (Info& info : copies_) device.profiler->edit(info, *substitutes_);
      });
      if (edited) infos_ = copies_.data();
    } else {
      say(Note::kRayShadersNotProfiled);
    }
  }

  const Info* get() const { return infos_; }

 private:
  const Info* infos_;
  std::vector<Info> copies_;
  std::optional<ShaderProfiler::Substitutes> substitutes_;
};

// `leading` are the call's arguments between the device and the count.
template <auto kNext, typename Info, typename Object, typename... Leading>
VkResult compile(VkDevice handle, uint32_t count, const Info* infos,
                 const VkAllocationCallbacks* allocator, Object* objects, Leading... leading) {
  Device& device = device_of(handle);
  const ProfiledInfos<Info> profiled(device, {infos, count});
  Pipelines::Call call{.in_call = count};
  const VkResult result = [&] {
    const gpu::ApiZone zone(kFunctionName<kNext>);
    call.start_ns = runtime::monotonic_ns();
    return (device.next.*kNext)(handle, leading..., count, profiled.get(), allocator, objects);
  }();
  call.duration_ns = runtime::monotonic_ns() - call.start_ns;
  // The pipelines of a deferred call do not exist yet, and so stay unknown.
  if (result == VK_OPERATION_DEFERRED_KHR) return result;
  // Some may have been made although the call failed; the others are null.
  for (uint32_t index = 0; index < count; ++index) {
    if (objects[index] == VK_NULL_HANDLE) continue;
    guarded([&] { add_pipeline(device, objects[index], infos[index], call); });
  }
  return result;
}

template <auto kNext, typename Info>
VkResult create_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count, const Info* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  return compile<kNext>(handle, count, infos, allocator, pipelines, cache);
}

VkResult create_ray_pipelines(VkDevice handle, VkDeferredOperationKHR deferred,
                              VkPipelineCache cache, uint32_t count,
                              const VkRayTracingPipelineCreateInfoKHR* infos,
                              const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  return compile<&DeviceFunctions::CreateRayTracingPipelinesKHR>(handle, count, infos, allocator,
                                                                 pipelines, deferred, cache);
}

VkResult create_shaders(VkDevice handle, uint32_t count, const ShaderObjectInfo* infos,
                        const VkAllocationCallbacks* allocator, ShaderObject* shaders) {
  return compile<&DeviceFunctions::CreateShadersEXT>(handle, count, infos, allocator, shaders);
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
  guarded([&] {
    device.objects.rename(*info);
    device.pipelines.rename(*info);
    if (device.profiler) device.profiler->rename(*info);
  });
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
  FRAMELENS_HOOK_TEMPLATE(CreateSampler, create);
  FRAMELENS_HOOK_TEMPLATE(CreateDescriptorSetLayout, create);
  FRAMELENS_HOOK_TEMPLATE(CreatePipelineLayout, create);
  FRAMELENS_HOOK_TEMPLATE(CreateComputePipelines, create_pipelines);
  FRAMELENS_HOOK_TEMPLATE(CreateGraphicsPipelines, create_pipelines);
  FRAMELENS_HOOK_TEMPLATE(CreateRayTracingPipelinesNV, create_pipelines);
  FRAMELENS_HOOK(CreateShadersEXT, create_shaders);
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
  FRAMELENS_HOOK_TEMPLATE(DestroySampler, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyDescriptorSetLayout, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyPipelineLayout, destroy);
  FRAMELENS_HOOK_TEMPLATE(DestroyShaderEXT, destroy);
  FRAMELENS_HOOK(SetDebugUtilsObjectNameEXT, set_object_name);
  return nullptr;
}

}  // namespace framelens::vulkan
