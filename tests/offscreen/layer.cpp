// A Vulkan layer whose swapchains are plain images that no display shows. With it a GPU's driver
// runs windowed programs under Xvfb, and any driver has HDR formats. With OFFSCREEN=no-copies, its
// surfaces cannot be copied to. It is for programs that use a device's first queue from one thread.
#include <vulkan/vk_layer.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>
#include <vector>

namespace {

struct Instance {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr find;
};

struct Device {
  VkDevice handle;
  PFN_vkGetDeviceProcAddr find;
  VkQueue queue;
  VkPhysicalDeviceMemoryProperties memory;
};

struct Image {
  VkImage handle{};
  VkDeviceMemory memory{};
  VkFence presented{};
};

struct Swapchain {
  std::vector<Image> images;
  uint32_t next = 0;
};

// By the loader's dispatch table, with which every dispatchable object starts.
template <typename Value>
Value& state_of(const void* handle) {
  static auto* const all = new std::map<const void*, Value>();
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return (*all)[*static_cast<const void* const*>(handle)];
}

template <typename Function, typename State>
Function next_function(const State& state, const char* name) {
  return reinterpret_cast<Function>(state.find(state.handle, name));
}
#define NEXT(state, function) next_function<PFN_##function>(state, #function)

Swapchain& swapchain_of(VkSwapchainKHR handle) { return *reinterpret_cast<Swapchain*>(handle); }

template <typename Info>
Info* loader_info(const void* chain, VkStructureType type, VkLayerFunction function) {
  auto* info = static_cast<Info*>(const_cast<void*>(chain));
  while (info->sType != type || info->function != function)
    info = const_cast<Info*>(static_cast<const Info*>(info->pNext));
  return info;
}

template <typename Items, typename Item>
VkResult list(const Items& items, uint32_t* count, Item* out) {
  const auto size = static_cast<uint32_t>(items.size());
  *count = out != nullptr ? std::min(*count, size) : size;
  if (out != nullptr) std::copy_n(items.begin(), *count, out);
  return *count < size ? VK_INCOMPLETE : VK_SUCCESS;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* handle) {
  auto* chain = loader_info<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  const Instance before{VK_NULL_HANDLE, chain->u.pLayerInfo->pfnNextGetInstanceProcAddr};
  chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;
  const VkResult result = NEXT(before, vkCreateInstance)(info, allocator, handle);
  if (result == VK_SUCCESS) state_of<Instance>(*handle) = {*handle, before.find};
  return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* handle) {
  constexpr VkStructureType kType = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
  auto* chain = loader_info<VkLayerDeviceCreateInfo>(info->pNext, kType, VK_LAYER_LINK_INFO);
  const PFN_vkGetDeviceProcAddr find = chain->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;
  const VkResult result =
      NEXT(state_of<Instance>(physical), vkCreateDevice)(physical, info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  Device& device = state_of<Device>(*handle) = {*handle, find};
  NEXT(state_of<Instance>(physical), vkGetPhysicalDeviceMemoryProperties)(physical, &device.memory);
  NEXT(device, vkGetDeviceQueue)(*handle, info->pQueueCreateInfos->queueFamilyIndex, 0,
                                 &device.queue);
  return loader_info<VkLayerDeviceCreateInfo>(info->pNext, kType, VK_LOADER_DATA_CALLBACK)
      ->u.pfnSetDeviceLoaderData(*handle, device.queue);
}

VkResult get_support(VkPhysicalDevice /*physical*/, uint32_t family, VkSurfaceKHR /*surface*/,
                     VkBool32* supported) {
  *supported = family == 0 ? VK_TRUE : VK_FALSE;
  return VK_SUCCESS;
}

VkResult get_capabilities(VkPhysicalDevice /*physical*/, VkSurfaceKHR /*surface*/,
                          VkSurfaceCapabilitiesKHR* limits) {
  const char* words = std::getenv("OFFSCREEN");
  const bool takes_copies = words == nullptr || std::string_view(words) != "no-copies";
  *limits = {
      .minImageCount = 3,
      .currentExtent = {UINT32_MAX, UINT32_MAX},
      .minImageExtent = {1, 1},
      .maxImageExtent = {8192, 8192},
      .maxImageArrayLayers = 1,
      .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .supportedCompositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
      .supportedUsageFlags = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
  if (takes_copies) limits->supportedUsageFlags |= VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  return VK_SUCCESS;
}

VkResult get_formats(VkPhysicalDevice /*physical*/, VkSurfaceKHR /*surface*/, uint32_t* count,
                     VkSurfaceFormatKHR* formats) {
  constexpr auto kFormats = std::to_array<VkSurfaceFormatKHR>({
      {VK_FORMAT_B8G8R8A8_UNORM},
      {VK_FORMAT_B8G8R8A8_SRGB},
      {VK_FORMAT_R8G8B8A8_UNORM},
      {VK_FORMAT_R8G8B8A8_SRGB},
      {VK_FORMAT_A8B8G8R8_UNORM_PACK32},
      {VK_FORMAT_A2B10G10R10_UNORM_PACK32},
      {VK_FORMAT_R16G16B16A16_UNORM},
      {VK_FORMAT_R16G16B16A16_SFLOAT},
      {VK_FORMAT_B10G11R11_UFLOAT_PACK32},
      {VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_ST2084_EXT},
      {VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT},
  });
  return list(kFormats, count, formats);
}

VkResult get_modes(VkPhysicalDevice /*physical*/, VkSurfaceKHR /*surface*/, uint32_t* count,
                   VkPresentModeKHR* modes) {
  return list(std::array{VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_IMMEDIATE_KHR,
                         VK_PRESENT_MODE_MAILBOX_KHR},
              count, modes);
}

VkResult create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR* info,
                          const VkAllocationCallbacks* /*allocator*/, VkSwapchainKHR* made) {
  const Device& device = state_of<Device>(handle);
  auto* swapchain = new Swapchain{std::vector<Image>(info->minImageCount)};
  *made = reinterpret_cast<VkSwapchainKHR>(swapchain);
  const VkImageCreateInfo like{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = info->imageFormat,
                               .extent = {info->imageExtent.width, info->imageExtent.height, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = info->imageUsage};
  for (Image& image : swapchain->images) {
    if (NEXT(device, vkCreateImage)(handle, &like, nullptr, &image.handle) != VK_SUCCESS)
      std::abort();
    VkMemoryRequirements needs{};
    NEXT(device, vkGetImageMemoryRequirements)(handle, image.handle, &needs);
    VkMemoryAllocateInfo memory{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size};
    while ((needs.memoryTypeBits >> memory.memoryTypeIndex & 1) == 0 ||
           (device.memory.memoryTypes[memory.memoryTypeIndex].propertyFlags &
            VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) == 0) {
      ++memory.memoryTypeIndex;
    }
    const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr,
                                  VK_FENCE_CREATE_SIGNALED_BIT};
    if (NEXT(device, vkAllocateMemory)(handle, &memory, nullptr, &image.memory) != VK_SUCCESS ||
        NEXT(device, vkBindImageMemory)(handle, image.handle, image.memory, 0) != VK_SUCCESS ||
        NEXT(device, vkCreateFence)(handle, &fence, nullptr, &image.presented) != VK_SUCCESS) {
      std::abort();
    }
  }
  return VK_SUCCESS;
}

void destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                       const VkAllocationCallbacks* /*allocator*/) {
  if (swapchain == VK_NULL_HANDLE) return;
  const Device& device = state_of<Device>(handle);
  for (const Image& image : swapchain_of(swapchain).images) {
    NEXT(device, vkWaitForFences)(handle, 1, &image.presented, VK_TRUE, UINT64_MAX);
    NEXT(device, vkDestroyFence)(handle, image.presented, nullptr);
    NEXT(device, vkDestroyImage)(handle, image.handle, nullptr);
    NEXT(device, vkFreeMemory)(handle, image.memory, nullptr);
  }
  delete &swapchain_of(swapchain);
}

VkResult get_images(VkDevice /*device*/, VkSwapchainKHR swapchain, uint32_t* count,
                    VkImage* images) {
  std::vector<VkImage> all;
  for (const Image& image : swapchain_of(swapchain).images) all.push_back(image.handle);
  return list(all, count, images);
}

VkResult acquire(VkDevice handle, VkSwapchainKHR from, uint64_t /*timeout*/, VkSemaphore semaphore,
                 VkFence fence, uint32_t* index) {
  const Device& device = state_of<Device>(handle);
  Swapchain& swapchain = swapchain_of(from);
  *index = swapchain.next++ % static_cast<uint32_t>(swapchain.images.size());
  NEXT(device, vkWaitForFences)(handle, 1, &swapchain.images[*index].presented, VK_TRUE,
                                UINT64_MAX);
  const VkSubmitInfo signal{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .signalSemaphoreCount = semaphore != VK_NULL_HANDLE ? 1U : 0U,
                            .pSignalSemaphores = &semaphore};
  return NEXT(device, vkQueueSubmit)(device.queue, 1, &signal, fence);
}

VkResult present(VkQueue queue, const VkPresentInfoKHR* info) {
  const Device& device = state_of<Device>(queue);
  const std::vector<VkPipelineStageFlags> stages(info->waitSemaphoreCount,
                                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  VkSubmitInfo wait{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, info->waitSemaphoreCount,
                    info->pWaitSemaphores, stages.data()};
  VkResult result = VK_SUCCESS;
  for (uint32_t i = 0; i < info->swapchainCount && result == VK_SUCCESS; ++i) {
    VkFence fence = swapchain_of(info->pSwapchains[i]).images[info->pImageIndices[i]].presented;
    NEXT(device, vkResetFences)(device.handle, 1, &fence);
    result = NEXT(device, vkQueueSubmit)(queue, 1, &wait, fence);
    wait.waitSemaphoreCount = 0;
    if (info->pResults != nullptr) info->pResults[i] = result;
  }
  return result;
}

PFN_vkVoidFunction find_for_instance(VkInstance instance, const char* name);
PFN_vkVoidFunction find_for_device(VkDevice device, const char* name);

PFN_vkVoidFunction hook_for(std::string_view name) {
#define HOOK(function, hook) \
  if (name == #function)     \
  return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##function>(hook))
  HOOK(vkGetInstanceProcAddr, find_for_instance);
  HOOK(vkGetDeviceProcAddr, find_for_device);
  HOOK(vkCreateInstance, create_instance);
  HOOK(vkCreateDevice, create_device);
  HOOK(vkGetPhysicalDeviceSurfaceSupportKHR, get_support);
  HOOK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR, get_capabilities);
  HOOK(vkGetPhysicalDeviceSurfaceFormatsKHR, get_formats);
  HOOK(vkGetPhysicalDeviceSurfacePresentModesKHR, get_modes);
  HOOK(vkCreateSwapchainKHR, create_swapchain);
  HOOK(vkDestroySwapchainKHR, destroy_swapchain);
  HOOK(vkGetSwapchainImagesKHR, get_images);
  HOOK(vkAcquireNextImageKHR, acquire);
  HOOK(vkQueuePresentKHR, present);
  return nullptr;
}

PFN_vkVoidFunction find_for_instance(VkInstance instance, const char* name) {
  const PFN_vkVoidFunction hook = hook_for(name);
  return hook != nullptr || instance == VK_NULL_HANDLE
             ? hook
             : state_of<Instance>(instance).find(instance, name);
}

PFN_vkVoidFunction find_for_device(VkDevice device, const char* name) {
  const PFN_vkVoidFunction next = state_of<Device>(device).find(device, name);
  const PFN_vkVoidFunction hook = hook_for(name);
  return next != nullptr && hook != nullptr ? hook : next;
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): Khronos names it otherwise.
extern "C" [[gnu::visibility("default")]] VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* interface) {
  interface->loaderLayerInterfaceVersion = 2;
  interface->pfnGetInstanceProcAddr = find_for_instance;
  interface->pfnGetDeviceProcAddr = find_for_device;
  interface->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
