#include "ingame/vulkan/counting_features.h"

#include "ingame/vulkan/chain_copy.h"
#include "ingame/vulkan/hooks.h"

namespace framelens::vulkan {

CountingFeatures enable_counting(const VkPhysicalDeviceFeatures& supported,
                                 VkDeviceCreateInfo& info, std::pmr::memory_resource& memory) {
  const auto* chained = find_in_chain<VkPhysicalDeviceFeatures2>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  auto* copy = std::pmr::polymorphic_allocator<>(&memory).new_object<VkPhysicalDeviceFeatures2>();
  VkPhysicalDeviceFeatures& features = copy->features;
  if (chained != nullptr) {
    *copy = *chained;
  } else if (info.pEnabledFeatures != nullptr) {
    features = *info.pEnabledFeatures;
  }
  const auto enabled = [&] {
    return CountingFeatures{features.occlusionQueryPrecise != VK_FALSE,
                            features.pipelineStatisticsQuery != VK_FALSE};
  };
  const CountingFeatures games = enabled();
  if (games.pixels && games.statistics) return games;

  features.occlusionQueryPrecise |= supported.occlusionQueryPrecise;
  features.pipelineStatisticsQuery |= supported.pipelineStatisticsQuery;
  if (chained == nullptr) {
    info.pEnabledFeatures = &features;
  } else if (const void* chain = chain_with(info.pNext, chained, copy, memory)) {
    info.pNext = chain;
  } else {
    return games;
  }
  return enabled();
}

}  // namespace framelens::vulkan
