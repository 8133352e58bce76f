#include "clock.h"

#include <chrono>

#include "driver.h"
#include "shader.h"

namespace fake {
namespace {

constexpr uint64_t kGarbageFactor = 0x9e3779b97f4a7c15;

double ticks_per_ns() { return (1 + settings().drift) / settings().period; }
uint64_t mask_of(uint32_t bits) { return bits >= 64 ? UINT64_MAX : (uint64_t{1} << bits) - 1; }

VkResult get_domains(VkPhysicalDevice /*physical*/, uint32_t* count, VkTimeDomainEXT* out) {
  return hand_out({VK_TIME_DOMAIN_DEVICE_EXT, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT}, count, out);
}

// One reading serves both clocks, so a busy machine adds no error.
VkResult get_timestamps(VkDevice /*device*/, uint32_t count,
                        const VkCalibratedTimestampInfoEXT* domains, uint64_t* times,
                        uint64_t* deviation_ns) {
  const int64_t now_ns = std::chrono::steady_clock::now().time_since_epoch().count();
  for (uint32_t index = 0; index < count; ++index) {
    const bool on_device = domains[index].timeDomain == VK_TIME_DOMAIN_DEVICE_EXT;
    times[index] = on_device ? ticks_at(now_ns) : now_ns;
  }
  *deviation_ns = 1;
  return VK_SUCCESS;
}

// The headers may be too old for these.
using PFN_vkGetCalibratedTimestampsKHR = PFN_vkGetCalibratedTimestampsEXT;
using PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsKHR =
    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT;

}  // namespace

bool clock_is_fake() {
  return settings().bits != 64 || settings().queues || settings().wrap_ns != 0 ||
         ticks_per_ns() != 1;
}

// fake.comp has the same formula.
uint64_t ticks_at(int64_t time_ns) {
  const auto ticks = static_cast<uint64_t>(
      static_cast<int64_t>(static_cast<double>(time_ns - settings().wrap_ns) * ticks_per_ns()));
  const uint64_t mask = mask_of(settings().bits);
  return (ticks & mask) | (ticks * kGarbageFactor & ~mask);
}

void record_new_ticks(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                      VkDeviceSize stride, uint32_t count) {
  Device& device = device_of(commands);
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                       buffer};
  const uint32_t bits = families().at(device.buffers[commands].family).timestampValidBits;
  record_shader(commands, count,
                {.address = NEXT(device, vkGetBufferDeviceAddress)(device.handle, &info) + offset,
                 .stride = stride,
                 .wrap_ns = settings().wrap_ns,
                 .ticks_per_ns = ticks_per_ns(),
                 .mask = mask_of(bits),
                 .garbage_factor = kGarbageFactor});
}

Hooks clock_hooks() {
  constexpr std::string_view kExt = "VK_EXT_calibrated_timestamps";
  constexpr std::string_view kKhr = "VK_KHR_calibrated_timestamps";
  return {PROVIDE(kExt, vkGetPhysicalDeviceCalibrateableTimeDomainsEXT, get_domains),
          PROVIDE(kKhr, vkGetPhysicalDeviceCalibrateableTimeDomainsKHR, get_domains),
          PROVIDE(kExt, vkGetCalibratedTimestampsEXT, get_timestamps),
          PROVIDE(kKhr, vkGetCalibratedTimestampsKHR, get_timestamps)};
}

}  // namespace fake
