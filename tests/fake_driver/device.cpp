// Makes and destroys devices, and refuses to make their objects.
#include <vulkan/vk_layer.h>

#include <cstring>

#include "driver.h"
#include "shader.h"

namespace fake {
namespace {

const VkLayerDeviceCreateInfo& loader_info(const void* chain, VkLayerFunction function) {
  for (;;) {
    const auto* info =
        find_in_chain<VkLayerDeviceCreateInfo>(chain, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    if (info->function == function) return *info;
    chain = info->pNext;
  }
}

VkPhysicalDeviceFeatures enabled_features(const VkDeviceCreateInfo& info) {
  const auto* chained = find_in_chain<VkPhysicalDeviceFeatures2>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  if (chained != nullptr && info.pEnabledFeatures != nullptr) misuse("features are given twice");
  if (chained != nullptr) return chained->features;
  return info.pEnabledFeatures != nullptr ? *info.pEnabledFeatures : VkPhysicalDeviceFeatures{};
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* handle) {
  const VkPhysicalDeviceFeatures features = enabled_features(*info);
  VkPhysicalDeviceFeatures present = features;
  take_away_features(present);
  if (std::memcmp(&features, &present, sizeof(features)) != 0) {
    misuse("a feature is enabled that the device lacks");
    return VK_ERROR_FEATURE_NOT_PRESENT;
  }
  const std::span names(info->ppEnabledExtensionNames, info->enabledExtensionCount);
  std::vector<const char*> real_names{"VK_KHR_buffer_device_address"};  // For fake.comp.
  for (const char* name : names) {
    if (!contains(offered_extensions(physical), name)) {
      misuse(std::string(name) + " is enabled, which the device lacks");
      return VK_ERROR_EXTENSION_NOT_PRESENT;
    }
    if (contains(real_extensions(physical), name)) real_names.push_back(name);
  }

  const float priority = 1;
  const VkDeviceQueueCreateInfo one_queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueCount = 1,
                                          .pQueuePriorities = &priority};
  VkDeviceCreateInfo edited = *info;
  edited.queueCreateInfoCount = 1;
  edited.pQueueCreateInfos = &one_queue;
  edited.enabledExtensionCount = static_cast<uint32_t>(real_names.size());
  edited.ppEnabledExtensionNames = real_names.data();
  const VkResult result =
      NEXT(instance_of(physical), vkCreateDevice)(physical, &edited, allocator, handle);
  if (result != VK_SUCCESS) return result;

  Device& device = device_of(*handle);
  device.handle = *handle;
  device.get = loader_info(info->pNext, VK_LAYER_LINK_INFO).u.pLayerInfo->pfnNextGetDeviceProcAddr;
  device.extensions = {names.begin(), names.end()};
  device.features = features;
  NEXT(device, vkGetDeviceQueue)(*handle, 0, 0, &device.real_queue);
  loader_info(info->pNext, VK_LOADER_DATA_CALLBACK)
      .u.pfnSetDeviceLoaderData(*handle, device.real_queue);
  for (const auto& queues : std::span(info->pQueueCreateInfos, info->queueCreateInfoCount)) {
    for (uint32_t index = 0; index < queues.queueCount; ++index) {
      device.queues.push_back({key_of(*handle), queues.queueFamilyIndex, index});
    }
  }
  return result;
}

void destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  Device& device = device_of(handle);
  if (device.live_objects != 0) {
    misuse("objects outlive their device: " + std::to_string(device.live_objects));
  }
  destroy_shader(device);
  const auto destroy = NEXT(device, vkDestroyDevice);
  forget_device(key_of(handle));
  destroy(handle, allocator);
}

// A call that fails may leave anything in its output.
template <typename Info, typename Handle>
VkResult create(const char* name, VkDevice handle, const Info* info,
                const VkAllocationCallbacks* allocator, Handle* made) {
  if (refuses(name)) {
    *made = reinterpret_cast<Handle>(uintptr_t{0xbad});
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  }
  Device& device = device_of(handle);
  using Function = VkResult (*)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*);
  const VkResult result =
      reinterpret_cast<Function>(find_next(device, name))(handle, info, allocator, made);
  if (result == VK_SUCCESS) ++device.live_objects;
  return result;
}

template <typename Handle>
void destroy(const char* name, VkDevice handle, Handle object,
             const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  if (object != VK_NULL_HANDLE) --device.live_objects;
  using Function = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);
  reinterpret_cast<Function>(find_next(device, name))(handle, object, allocator);
}

VkResult create_query_pool(VkDevice handle, const VkQueryPoolCreateInfo* info,
                           const VkAllocationCallbacks* allocator, VkQueryPool* pool) {
  Device& device = device_of(handle);
  if (info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS &&
      device.features.pipelineStatisticsQuery == VK_FALSE) {
    misuse("a pool of statistics is made without pipelineStatisticsQuery");
  }
  const VkResult result = create("vkCreateQueryPool", handle, info, allocator, pool);
  if (result == VK_SUCCESS) device.ledger.add(*pool, *info);
  return result;
}

VkResult create_command_pool(VkDevice handle, const VkCommandPoolCreateInfo* info,
                             const VkAllocationCallbacks* allocator, VkCommandPool* pool) {
  VkCommandPoolCreateInfo edited = *info;
  edited.queueFamilyIndex = 0;
  const VkResult result = create("vkCreateCommandPool", handle, &edited, allocator, pool);
  if (result == VK_SUCCESS) device_of(handle).pool_families[*pool] = info->queueFamilyIndex;
  return result;
}

VkResult map_memory(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void** mapped) {
  if (refuses("vkMapMemory")) return VK_ERROR_MEMORY_MAP_FAILED;
  return NEXT(device_of(handle), vkMapMemory)(handle, memory, offset, size, flags, mapped);
}

}  // namespace

bool refuses(std::string_view function) {
  static std::atomic<uint64_t> calls = 0;
  if (function == settings().refuse_one.name) return ++calls == settings().refuse_one.number;
  return function == settings().refuse.name && ++calls > settings().refuse.number;
}

#define HOOK_WITH(helper, name) \
  HOOK(name, [](auto... arguments) { return helper(#name, arguments...); })

Hooks device_hooks() {
  return {HOOK(vkCreateDevice, create_device),
          HOOK(vkDestroyDevice, destroy_device),
          HOOK(vkCreateQueryPool, create_query_pool),
          HOOK(vkCreateCommandPool, create_command_pool),
          HOOK(vkMapMemory, map_memory),
          HOOK_WITH(create, vkAllocateMemory),
          HOOK_WITH(create, vkCreateBuffer),
          HOOK_WITH(create, vkCreateFence),
          HOOK_WITH(destroy, vkDestroyQueryPool),
          HOOK_WITH(destroy, vkDestroyCommandPool),
          HOOK_WITH(destroy, vkFreeMemory),
          HOOK_WITH(destroy, vkDestroyBuffer),
          HOOK_WITH(destroy, vkDestroyFence)};
}

}  // namespace fake
