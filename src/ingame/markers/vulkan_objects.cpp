#include "ingame/markers/vulkan_objects.h"

#include <cstring>

#include "ingame/gpu/vulkan_memory.h"

namespace framelens::markers {
namespace {

template <typename Function>
bool assign(Function& function, PFN_vkVoidFunction found) {
  function = reinterpret_cast<Function>(found);
  return found != nullptr;
}

}  // namespace

VulkanObjects::~VulkanObjects() {
  if (markers) DestroyQueryPool(device, markers, nullptr);
  if (pixels) DestroyQueryPool(device, pixels, nullptr);
  if (buffer) DestroyBuffer(device, buffer, nullptr);
  if (memory_) FreeMemory(device, memory_, nullptr);
}

Problem VulkanObjects::create(const FramelensVulkanQueue& queue, const Settings& settings,
                              uint32_t queries, VkDeviceSize bytes, Description& description) {
  if (!queue.loader || !queue.instance || !queue.physical_device || !queue.device ||
      (queue.flags & ~FRAMELENS_VULKAN_PRECISE_OCCLUSION) != 0) {
    return Problem::kBadQueue;
  }
  device = queue.device;
  if (!load(queue)) return Problem::kMissingFunction;
  if (const Problem problem = describe(queue, settings, description); problem != Problem::kNone) {
    return problem;
  }
  const VkQueryType type = description.polled ? VK_QUERY_TYPE_OCCLUSION : VK_QUERY_TYPE_TIMESTAMP;
  const bool made =
      create_pool(type, queries, markers) &&
      (why_no_pixels != Problem::kNone || create_pool(VK_QUERY_TYPE_OCCLUSION, queries, pixels)) &&
      create_buffer(queue.physical_device, bytes);
  if (!made) return Problem::kOutOfMemory;
  name_buffer(queue);
  return Problem::kNone;
}

// Profilers and debuggers show the writes to it among the game's own work.
void VulkanObjects::name_buffer(const FramelensVulkanQueue& queue) const {
  PFN_vkSetDebugUtilsObjectNameEXT set_name = nullptr;
  if (!assign(set_name, queue.loader(queue.instance, "vkSetDebugUtilsObjectNameEXT"))) return;
  const VkDebugUtilsObjectNameInfoEXT info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      .objectType = VK_OBJECT_TYPE_BUFFER,
      .objectHandle = reinterpret_cast<uint64_t>(buffer),
      .pObjectName = "framelens milestones"};
  set_name(device, &info);
}

bool VulkanObjects::load(const FramelensVulkanQueue& queue) {
  const auto of_instance = [&](const char* name) { return queue.loader(queue.instance, name); };
  PFN_vkGetDeviceProcAddr of_device = nullptr;
  bool found = assign(of_device, of_instance("vkGetDeviceProcAddr")) &&
               assign(get_properties_, of_instance("vkGetPhysicalDeviceProperties")) &&
               assign(get_families_, of_instance("vkGetPhysicalDeviceQueueFamilyProperties")) &&
               assign(get_memory_, of_instance("vkGetPhysicalDeviceMemoryProperties"));
#define FRAMELENS_LOAD(name) found = found && assign(name, of_device(device, "vk" #name));
  FRAMELENS_MARKER_FUNCTIONS(FRAMELENS_LOAD)
#undef FRAMELENS_LOAD
  // A device has these only if it was created with their extension.
  if (found &&
      !assign(GetCalibratedTimestamps, of_device(device, "vkGetCalibratedTimestampsKHR"))) {
    assign(GetCalibratedTimestamps, of_device(device, "vkGetCalibratedTimestampsEXT"));
  }
  return found;
}

Problem VulkanObjects::describe(const FramelensVulkanQueue& queue, const Settings& settings,
                                Description& description) {
  std::array<VkQueueFamilyProperties, 64> families{};
  uint32_t count = families.size();
  get_families_(queue.physical_device, &count, families.data());
  if (queue.family >= count) return Problem::kNoSuchFamily;
  const VkQueueFamilyProperties& family = families[queue.family];
  const bool draws = (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0;
  if (!draws && (family.queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) return Problem::kNoQueryCopies;
  if (!draws) {
    why_no_pixels = Problem::kNoPixelCounts;
  } else if ((queue.flags & FRAMELENS_VULKAN_PRECISE_OCCLUSION) == 0) {
    why_no_pixels = Problem::kNoPreciseOcclusion;
  }

  VkPhysicalDeviceProperties properties{};
  get_properties_(queue.physical_device, &properties);
  description.api = wire::GpuApi::kVulkan;
  description.name << std::string_view(properties.deviceName);
  description.driver_key = gpu::vulkan_driver_key(properties);
  description.family = queue.family;
  description.index = queue.index;
  description.software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  description.calibrated = GetCalibratedTimestamps != nullptr;
  description.ns_per_tick = properties.limits.timestampPeriod;
  description.valid_bits = description.ns_per_tick > 0 ? family.timestampValidBits : 0;
  return description.choose_method(settings, draws);
}

// A call that fails leaves its output undefined, so a handle is kept only after a success.
bool VulkanObjects::create_pool(VkQueryType type, uint32_t queries, VkQueryPool& pool) const {
  const VkQueryPoolCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = type, .queryCount = queries};
  VkQueryPool made{};
  if (CreateQueryPool(device, &info, nullptr, &made) != VK_SUCCESS) return false;
  pool = made;
  return true;
}

bool VulkanObjects::create_buffer(VkPhysicalDevice physical, VkDeviceSize bytes) {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = bytes,
                                .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer made{};
  if (CreateBuffer(device, &info, nullptr, &made) != VK_SUCCESS) return false;
  buffer = made;

  VkMemoryRequirements needs{};
  GetBufferMemoryRequirements(device, buffer, &needs);
  VkPhysicalDeviceMemoryProperties memory{};
  get_memory_(physical, &memory);
  const std::optional<uint32_t> type = gpu::readable_memory_type(memory, needs.memoryTypeBits);
  if (!type) return false;
  const VkMemoryAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                        .allocationSize = needs.size,
                                        .memoryTypeIndex = *type};
  VkDeviceMemory allocated{};
  if (AllocateMemory(device, &allocation, nullptr, &allocated) != VK_SUCCESS) return false;
  memory_ = allocated;

  if (BindBufferMemory(device, buffer, memory_, 0) != VK_SUCCESS ||
      MapMemory(device, memory_, 0, VK_WHOLE_SIZE, 0, &mapped) != VK_SUCCESS) {
    return false;
  }
  std::memset(mapped, 0, bytes);
  return true;
}

}  // namespace framelens::markers
