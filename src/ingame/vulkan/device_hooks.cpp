// Sets the layer up for a new device, and takes it down again.
#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "ingame/vulkan/collector.h"
#include "ingame/vulkan/command.h"
#include "ingame/vulkan/queue.h"

namespace framelens::vulkan {
namespace {

struct CalibrationExtension {
  const char* name;
  const char* list_domains;
  const char* read_clocks;
};

// A validation layer that is older than the driver knows only the first.
constexpr std::array<CalibrationExtension, 2> kCalibrationExtensions{
    {{"VK_EXT_calibrated_timestamps", "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT",
      "vkGetCalibratedTimestampsEXT"},
     {"VK_KHR_calibrated_timestamps", "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR",
      "vkGetCalibratedTimestampsKHR"}}};

const CalibrationExtension* find_calibration(const Instance& instance, VkPhysicalDevice physical,
                                             std::span<const VkExtensionProperties> offered) {
  for (const CalibrationExtension& extension : kCalibrationExtensions) {
    if (std::ranges::none_of(offered, [&](const VkExtensionProperties& other) {
          return std::string_view(other.extensionName) == extension.name;
        })) {
      continue;
    }
    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT list = nullptr;
    load_function(list, instance.next.GetInstanceProcAddr, instance.handle, extension.list_domains);
    if (list == nullptr) continue;
    const auto domains = enumerate<VkTimeDomainEXT>(list, physical);
    if (std::ranges::count(domains, VK_TIME_DOMAIN_DEVICE_EXT) != 0 &&
        std::ranges::count(domains, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT) != 0) {
      return &extension;
    }
  }
  return nullptr;
}

std::vector<Family> describe_families(const Device& device, VkPhysicalDevice physical,
                                      const VkDeviceCreateInfo& info) {
  const auto* group = find_in_chain<VkDeviceGroupDeviceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  std::vector<Family> families;
  for (const VkQueueFamilyProperties& properties : enumerate<VkQueueFamilyProperties>(
           device.instance->next.GetPhysicalDeviceQueueFamilyProperties, physical)) {
    Family& family = families.emplace_back();
    family.flags = properties.queueFlags;
    family.timestamp_bits = properties.timestampValidBits;
    if (group != nullptr && group->physicalDeviceCount > 1) {
      // Each GPU has its own clock, and a copy on one would wait for ever for a query of another.
      family.obstacle = Note::kDeviceGroup;
    } else if (family.timestamp_bits == 0 || !(device.properties.limits.timestampPeriod > 0)) {
      family.obstacle = Note::kNoTimestamps;
    } else if ((properties.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) == 0) {
      family.obstacle = Note::kNoQueryCopies;
    }
  }
  return families;
}

void load_functions(Device& device) {
  DeviceFunctions& next = device.next;
  const Instance& instance = *device.instance;
#define LOAD(name, ...) load_function(next.name, next.GetDeviceProcAddr, device.handle, "vk" #name);
#define LOAD_IF_MISSING(name) \
  if (next.name == nullptr)   \
    load_function(next.name, instance.next.GetInstanceProcAddr, instance.handle, "vk" #name);
  FRAMELENS_DEVICE_FUNCTIONS(LOAD)
  FRAMELENS_DEBUG_UTILS_FUNCTIONS(LOAD)
  FRAMELENS_DEBUG_UTILS_FUNCTIONS(LOAD_IF_MISSING)
  FRAMELENS_NEWER_FUNCTIONS(LOAD)
#undef LOAD_IF_MISSING
#undef LOAD
}

void set_up(Device& device, VkPhysicalDevice physical, const VkDeviceCreateInfo& info) {
  const InstanceFunctions& next = device.instance->next;
  next.GetPhysicalDeviceProperties(physical, &device.properties);
  device.families = describe_families(device, physical, info);
  device.pipelines.set_up(info, device.settings.shader_code);
  device.physical = physical;
  VkPhysicalDeviceMemoryProperties& memory = device.memory;
  next.GetPhysicalDeviceMemoryProperties(physical, &memory);
  device.blocks = std::make_unique<BlockPool>(device.handle, device.next, memory);
  if (device.profiling) {
    device.blocks->publish_shader_writes();
    device.profiler = std::make_unique<ShaderProfiler>(device.handle, device.next, device.pipelines,
                                                       memory, *device.profiling);
  }
  const std::span requests(info.pQueueCreateInfos, info.queueCreateInfoCount);
  device.recordings = std::make_unique<RecordingPool>(
      *device.blocks,
      std::ranges::any_of(requests, [](const auto& queues) { return queues.queueCount > 1; }));
  device.heaps = std::make_unique<HeapCounters>(device.properties, memory);
  // Zink's windows get the overlay through OpenGL.
  if (gpu::OverlayLink::is_wanted() && !device.instance->is_zink)
    device.overlays = std::make_unique<Overlays>(device, info);
  for (const auto& queues : requests) {
    if (queues.queueFamilyIndex >= device.families.size()) continue;
    for (uint32_t index = 0; index < queues.queueCount; ++index) {
      device.queues.push_back(std::make_unique<Queue>(
          device, Queue::Address{queues.queueFamilyIndex, index, queues.flags}));
      device.can_reset_queries &= device.queues.back()->set_up();
    }
  }
  devices.insert(device.handle, &device);
  start_collecting(device);
}

void destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  const std::unique_ptr<Device> device(&device_of(handle));
  stop_collecting(*device);
  device->overlays.reset();
  bool idle = true;
  for (const auto& queue : device->queues) idle &= queue->shut_down();
  if (idle) device->blocks->destroy();
  if (device->profiler) device->profiler->counters().copy_last(idle);
  if (device->profiler && idle) device->profiler->counters().destroy();
  devices.erase(device.get());
  Command::forget_buffers();
  device->next.DestroyDevice(handle, allocator);
}

void learn_queue(Device& device, VkQueue handle, const Queue::Address& address) {
  for (const auto& queue : device.queues) {
    if (queue->address() != address || device.queues_by_handle.find(handle) != nullptr) continue;
    guarded([&] { device.queues_by_handle.insert(handle, queue.get()); });
  }
}

void get_device_queue(VkDevice handle, uint32_t family, uint32_t index, VkQueue* queue) {
  Device& device = device_of(handle);
  device.next.GetDeviceQueue(handle, family, index, queue);
  learn_queue(device, *queue, {family, index, 0});
}

void get_device_queue2(VkDevice handle, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  Device& device = device_of(handle);
  device.next.GetDeviceQueue2(handle, info, queue);
  learn_queue(device, *queue, {info->queueFamilyIndex, info->queueIndex, info->flags});
}

}  // namespace

VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* handle) {
  constexpr VkStructureType kType = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
  auto* chain = find_loader_info<VkLayerDeviceCreateInfo>(info->pNext, kType, VK_LAYER_LINK_INFO);
  const auto* callback =
      find_loader_info<VkLayerDeviceCreateInfo>(info->pNext, kType, VK_LOADER_DATA_CALLBACK);
  if (chain == nullptr || callback == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const VkLayerDeviceLink link = *chain->u.pLayerInfo;
  chain->u.pLayerInfo = link.pNext;

  const Instance& instance = instance_of(physical_device);
  std::unique_ptr<Device> device;
  const CalibrationExtension* calibration = nullptr;
  std::vector<const char*> extensions;
  VkDeviceCreateInfo edited = *info;
  std::pmr::monotonic_buffer_resource memory;
  if (!guarded([&] {
        device = std::make_unique<Device>();
        device->settings = wire::GpuSettings::from_environment();
        if (device->settings.counting != wire::GpuCounting::kOff) {
          VkPhysicalDeviceFeatures supported{};
          instance.next.GetPhysicalDeviceFeatures(physical_device, &supported);
          device->counting = enable_counting(supported, edited, memory);
        }
        const auto offered = enumerate<VkExtensionProperties>(
            instance.next.EnumerateDeviceExtensionProperties, physical_device, nullptr);
        calibration = find_calibration(instance, physical_device, offered);
        extensions = with_extension(*info, calibration != nullptr ? calibration->name : nullptr);
        if (profile_key().value != 0) {
          device->profiling =
              enable_profiling(instance.next, physical_device, offered, edited, extensions, memory);
        }
      })) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  edited.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  edited.ppEnabledExtensionNames = extensions.data();
  PFN_vkCreateDevice create = nullptr;
  load_function(create, link.pfnNextGetInstanceProcAddr, instance.handle, "vkCreateDevice");
  const VkResult result = create(physical_device, &edited, allocator, handle);
  if (result != VK_SUCCESS) return result;

  device->instance = &instance;
  device->handle = *handle;
  device->set_loader_data = callback->u.pfnSetDeviceLoaderData;
  device->next.GetDeviceProcAddr = link.pfnNextGetDeviceProcAddr;
  load_functions(*device);
  if (calibration != nullptr) {
    load_function(device->read_clocks, link.pfnNextGetDeviceProcAddr, *handle,
                  calibration->read_clocks);
  }
  Device* const made = device.release();  // destroy_device() owns it.
  if (guarded([&] { set_up(*made, physical_device, *info); })) return VK_SUCCESS;
  devices.erase(made);
  made->next.DestroyDevice(*handle, allocator);
  delete made;
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

PFN_vkVoidFunction find_device_hook(std::string_view name) {
  FRAMELENS_HOOK(DestroyDevice, destroy_device);
  FRAMELENS_HOOK(GetDeviceQueue, get_device_queue);
  FRAMELENS_HOOK(GetDeviceQueue2, get_device_queue2);
  return nullptr;
}

}  // namespace framelens::vulkan
