#include "gpu.h"

#include <framelens/framelens.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

namespace example {
namespace {

constexpr const char* kNoDevice =
    "no Vulkan device can draw to this display; install your GPU's Vulkan driver, or "
    "mesa-vulkan-drivers for a software one";

int rank_of(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) return 3;
  return type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 1 : 2;
}

template <typename Function>
void load(Function& function, VkInstance instance, const char* name) {
  function = reinterpret_cast<Function>(vkGetInstanceProcAddr(instance, name));
}

}  // namespace

void check(VkResult result, const char* doing) {
  if (result >= VK_SUCCESS) return;
  throw std::runtime_error(std::string("cannot ") + doing + ": Vulkan error " +
                           std::to_string(result));
}

Gpu::Gpu(const Window& window) {
  FRAMELENS_ZONE("start Vulkan");
  create_instance();
  VkSurfaceKHR surface{};
  check(window.create_surface(instance_.get(), &surface), "draw to the window");
  surface_ = {surface, [instance = instance_.get()](VkSurfaceKHR it) {
                vkDestroySurfaceKHR(instance, it, nullptr);
              }};
  choose_device();
  create_device();
}

void Gpu::create_instance() {
  std::vector extensions{VK_KHR_SURFACE_EXTENSION_NAME, Window::kSurfaceExtension};
  const bool has_names = std::ranges::any_of(
      enumerate<VkExtensionProperties>(vkEnumerateInstanceExtensionProperties, nullptr),
      [](const auto& it) {
        return strcmp(it.extensionName, VK_EXT_DEBUG_UTILS_EXTENSION_NAME) == 0;
      });
  if (has_names) extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);

  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "framelens-example",
                                      .apiVersion = VK_API_VERSION_1_0};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  VkInstance instance{};
  const VkResult result = vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER || result == VK_ERROR_EXTENSION_NOT_PRESENT) {
    throw std::runtime_error(kNoDevice);
  }
  check(result, "start Vulkan");
  instance_ = {instance, [](VkInstance it) { vkDestroyInstance(it, nullptr); }};
  if (!has_names) return;
  load(set_name_, instance, "vkSetDebugUtilsObjectNameEXT");
  load(begin_label_, instance, "vkCmdBeginDebugUtilsLabelEXT");
  load(end_label_, instance, "vkCmdEndDebugUtilsLabelEXT");
}

void Gpu::choose_device() {
  constexpr VkQueueFlags kNeeded = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  int best_rank = 0;
  for (VkPhysicalDevice candidate :
       enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance_.get())) {
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(candidate, &properties);
    const auto families =
        enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, candidate);
    for (uint32_t family = 0; family < families.size(); ++family) {
      VkBool32 presents = VK_FALSE;
      vkGetPhysicalDeviceSurfaceSupportKHR(candidate, family, surface(), &presents);
      if (presents == VK_FALSE || (families[family].queueFlags & kNeeded) != kNeeded) continue;
      if (rank_of(properties.deviceType) <= best_rank) continue;
      best_rank = rank_of(properties.deviceType);
      physical_device_ = candidate;
      properties_ = properties;
      queue_family_ = family;
    }
  }
  if (best_rank == 0) throw std::runtime_error(kNoDevice);
}

void Gpu::create_device() {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queue_family_,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const char* extension = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = 1,
                                .ppEnabledExtensionNames = &extension};
  VkDevice device{};
  check(vkCreateDevice(physical_device_, &info, nullptr, &device), "open the Vulkan device");
  device_ = {device, [](VkDevice it) { vkDestroyDevice(it, nullptr); }};
  vkGetDeviceQueue(device, queue_family_, 0, &queue_);
}

Owned<VkDeviceMemory> Gpu::allocate(const VkMemoryRequirements& needs,
                                    VkMemoryPropertyFlags flags) const {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(physical_device_, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) == 0) continue;
    if ((memory.memoryTypes[type].propertyFlags & flags) != flags) continue;
    return make(vkAllocateMemory, vkFreeMemory,
                {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                 .allocationSize = needs.size,
                 .memoryTypeIndex = type});
  }
  throw std::runtime_error("the Vulkan device has no suitable memory");
}

Buffer Gpu::make_buffer(VkDeviceSize bytes, VkBufferUsageFlags usage) const {
  Buffer buffer{};
  buffer.handle =
      make(vkCreateBuffer, vkDestroyBuffer,
           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage});
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device(), buffer.handle.get(), &needs);
  buffer.memory =
      allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device(), buffer.handle.get(), buffer.memory.get(), 0), "bind memory");
  check(vkMapMemory(device(), buffer.memory.get(), 0, bytes, 0, &buffer.mapped), "map memory");
  std::memset(buffer.mapped, 0, bytes);
  return buffer;
}

Image Gpu::make_image(VkExtent2D size, VkFormat format, VkImageUsageFlags usage) const {
  Image image;
  image.handle = make(vkCreateImage, vkDestroyImage,
                      {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                       .imageType = VK_IMAGE_TYPE_2D,
                       .format = format,
                       .extent = {size.width, size.height, 1},
                       .mipLevels = 1,
                       .arrayLayers = 1,
                       .samples = VK_SAMPLE_COUNT_1_BIT,
                       .usage = usage});
  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(device(), image.handle.get(), &needs);
  image.memory = allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  check(vkBindImageMemory(device(), image.handle.get(), image.memory.get(), 0), "bind memory");
  image.view = make_view(image.handle.get(), format);
  return image;
}

Owned<VkImageView> Gpu::make_view(VkImage image, VkFormat format) const {
  const VkImageAspectFlags aspect =
      format == kDepthFormat ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
  return make(vkCreateImageView, vkDestroyImageView,
              {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
               .image = image,
               .viewType = VK_IMAGE_VIEW_TYPE_2D,
               .format = format,
               .subresourceRange = {aspect, 0, 1, 0, 1}});
}

Owned<VkFramebuffer> Gpu::make_framebuffer(VkRenderPass pass, VkExtent2D size,
                                           std::initializer_list<VkImageView> views) const {
  return make(vkCreateFramebuffer, vkDestroyFramebuffer,
              {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
               .renderPass = pass,
               .attachmentCount = static_cast<uint32_t>(views.size()),
               .pAttachments = views.begin(),
               .width = size.width,
               .height = size.height,
               .layers = 1});
}

Owned<FramelensMilestones*> Gpu::make_milestones() const {
  const FramelensVulkanQueue queue{.size = sizeof(queue),
                                   .loader = vkGetInstanceProcAddr,
                                   .instance = instance_.get(),
                                   .physical_device = physical_device_,
                                   .device = device(),
                                   .family = queue_family_};
  return {framelens_milestones_create_vulkan(&queue, nullptr, nullptr),
          framelens_milestones_destroy};
}

void Gpu::set_name(VkObjectType type, const void* object, const char* name) const {
  const VkDebugUtilsObjectNameInfoEXT info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      .objectType = type,
      .objectHandle = reinterpret_cast<uint64_t>(object),
      .pObjectName = name};
  if (set_name_ != nullptr) check(set_name_(device(), &info), "name a Vulkan object");
}

void Gpu::begin_label(VkCommandBuffer commands, const char* name) const {
  const VkDebugUtilsLabelEXT label{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                   .pLabelName = name};
  if (begin_label_ != nullptr) begin_label_(commands, &label);
}

void Gpu::end_label(VkCommandBuffer commands) const {
  if (end_label_ != nullptr) end_label_(commands);
}

}  // namespace example
