// What the device says about itself.
#include <algorithm>
#include <cstdio>

#include "driver.h"

namespace fake {
namespace {

// Under another name, no stored self-test result of the real driver applies.
void disguise(VkPhysicalDeviceProperties& properties) {
  std::snprintf(properties.deviceName, sizeof(properties.deviceName), "Fake GPU");
  if (settings().hardware) properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  properties.limits.timestampPeriod = settings().period;
  properties.limits.timestampComputeAndGraphics = settings().queues ? VK_FALSE : VK_TRUE;
}

void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties* properties) {
  NEXT(instance_of(physical), vkGetPhysicalDeviceProperties)(physical, properties);
  disguise(*properties);
}

void get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* properties) {
  NEXT(instance_of(physical), vkGetPhysicalDeviceProperties2)(physical, properties);
  disguise(properties->properties);
}

void get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures* features) {
  NEXT(instance_of(physical), vkGetPhysicalDeviceFeatures)(physical, features);
  take_away_features(*features);
}

void get_features2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* features) {
  NEXT(instance_of(physical), vkGetPhysicalDeviceFeatures2)(physical, features);
  take_away_features(features->features);
}

void get_families(VkPhysicalDevice /*physical*/, uint32_t* count, VkQueueFamilyProperties* out) {
  hand_out(families(), count, out);
}

void get_families2(VkPhysicalDevice /*physical*/, uint32_t* count, VkQueueFamilyProperties2* out) {
  const std::vector<VkQueueFamilyProperties> all = families();
  if (out == nullptr || *count > all.size()) *count = static_cast<uint32_t>(all.size());
  for (uint32_t index = 0; out != nullptr && index < *count; ++index) {
    out[index].queueFamilyProperties = all[index];
  }
}

VkResult enumerate_extensions(VkPhysicalDevice physical, const char* layer, uint32_t* count,
                              VkExtensionProperties* out) {
  if (layer == nullptr) return hand_out(offered_extensions(physical), count, out);
  return NEXT(instance_of(physical), vkEnumerateDeviceExtensionProperties)(physical, layer, count,
                                                                           out);
}

}  // namespace

// The compute family's timestamps are narrower than the others', as Vulkan allows.
std::vector<VkQueueFamilyProperties> families() {
  constexpr VkQueueFlags kCompute = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
  constexpr VkQueueFlags kAll = VK_QUEUE_GRAPHICS_BIT | kCompute;
  const uint32_t bits = settings().bits;
  if (!settings().queues) return {{kAll, 1, bits, {1, 1, 1}}};
  return {{kAll, 2, bits, {1, 1, 1}},
          {kCompute, 2, std::min(bits, 40U), {1, 1, 1}},
          {VK_QUEUE_TRANSFER_BIT, 1, bits, {1, 1, 1}},
          {kAll, 1, 0, {1, 1, 1}}};
}

std::vector<VkExtensionProperties> real_extensions(VkPhysicalDevice physical) {
  const auto enumerate = NEXT(instance_of(physical), vkEnumerateDeviceExtensionProperties);
  uint32_t count = 0;
  enumerate(physical, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  enumerate(physical, nullptr, &count, extensions.data());
  return extensions;
}

std::vector<VkExtensionProperties> offered_extensions(VkPhysicalDevice physical) {
  std::vector<VkExtensionProperties> extensions = real_extensions(physical);
  std::erase_if(extensions, [](const VkExtensionProperties& extension) {
    return std::string_view(extension.extensionName).ends_with("_calibrated_timestamps");
  });
  std::vector<VkExtensionProperties> added;
  if (settings().extensions) {
    added = {{"VK_KHR_acceleration_structure", 1},
             {"VK_KHR_deferred_host_operations", 1},
             {"VK_KHR_ray_tracing_pipeline", 1},
             {"VK_KHR_ray_tracing_maintenance1", 1},
             {"VK_EXT_mesh_shader", 1}};
  }
  if (settings().calibration == "EXT") added.push_back({"VK_EXT_calibrated_timestamps", 1});
  if (settings().calibration == "KHR") added.push_back({"VK_KHR_calibrated_timestamps", 1});
  for (const VkExtensionProperties& extension : added) {
    if (!contains(extensions, extension.extensionName)) extensions.push_back(extension);
  }
  return extensions;
}

bool contains(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::ranges::any_of(
      extensions, [&](const VkExtensionProperties& other) { return other.extensionName == name; });
}

void take_away_features(VkPhysicalDeviceFeatures& features) {
  const std::string& lacks = settings().lacks;
  if (lacks.find("precise") != std::string::npos) features.occlusionQueryPrecise = VK_FALSE;
  if (lacks.find("statistics") != std::string::npos) features.pipelineStatisticsQuery = VK_FALSE;
}

Hooks physical_hooks() {
  return {HOOK(vkGetPhysicalDeviceProperties, get_properties),
          HOOK(vkGetPhysicalDeviceProperties2, get_properties2),
          HOOK(vkGetPhysicalDeviceFeatures, get_features),
          HOOK(vkGetPhysicalDeviceFeatures2, get_features2),
          HOOK(vkGetPhysicalDeviceQueueFamilyProperties, get_families),
          HOOK(vkGetPhysicalDeviceQueueFamilyProperties2, get_families2),
          HOOK(vkEnumerateDeviceExtensionProperties, enumerate_extensions)};
}

}  // namespace fake
