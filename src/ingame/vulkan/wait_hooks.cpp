// Times the game's waits for the GPU and the display, and collects results when they return.
#include "ingame/gpu/reporting.h"
#include "ingame/runtime/runtime.h"
#include "ingame/vulkan/collector.h"
#include "ingame/vulkan/device.h"
#include "ingame/vulkan/hooks.h"

namespace framelens::vulkan {
namespace {

// What the game knows to be finished is reported before it can act on that, such as by crashing.
VkResult after_wait(const Device& device, VkResult result) {
  if (result == VK_ERROR_DEVICE_LOST) say(Note::kDeviceLost);
  if (result == VK_SUCCESS && runtime::recording()) collect(device);
  return result;
}

template <auto kNext, typename Handle, typename... Arguments>
VkResult poll(Handle handle, Arguments... arguments) {
  const Device& device = device_of(handle);
  return after_wait(device, (device.next.*kNext)(handle, arguments...));
}

template <auto kNext, typename Handle, typename... Arguments>
VkResult wait(Handle handle, Arguments... arguments) {
  const Device& device = device_of(handle);
  const auto timed = [&] {
    const gpu::ApiZone zone(kFunctionName<kNext>);
    return (device.next.*kNext)(handle, arguments...);
  };
  return after_wait(device, timed());
}

uint64_t timeout_in(uint32_t /*count*/, const VkFence* /*fences*/, VkBool32 /*all*/, uint64_t ns) {
  return ns;
}
uint64_t timeout_in(const VkSemaphoreWaitInfo* /*info*/, uint64_t ns) { return ns; }
uint64_t timeout_in(VkSwapchainKHR /*swapchain*/, uint64_t /*present*/, uint64_t ns) { return ns; }
uint64_t timeout_in(VkSwapchainKHR /*swapchain*/, const WaitForPresent2Info* info) {
  return info->timeout;
}
uint64_t timeout_in(VkSwapchainKHR /*swapchain*/, uint64_t ns, VkSemaphore /*semaphore*/,
                    VkFence /*fence*/, const uint32_t* /*image*/) {
  return ns;
}
uint64_t timeout_in(const VkAcquireNextImageInfoKHR* info, const uint32_t* /*image*/) {
  return info->timeout;
}

// A game that spins on a time-out of 0 would flood its ring with zones.
template <auto kNext, typename... Arguments>
VkResult wait_with_limit(VkDevice handle, Arguments... arguments) {
  return timeout_in(arguments...) == 0 ? poll<kNext>(handle, arguments...)
                                       : wait<kNext>(handle, arguments...);
}

VkResult get_query_results(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count,
                           size_t size, void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
  constexpr auto kNext = &DeviceFunctions::GetQueryPoolResults;
  if ((flags & VK_QUERY_RESULT_WAIT_BIT) != 0) {
    return wait<kNext>(handle, pool, first, count, size, data, stride, flags);
  }
  return (device_of(handle).next.*kNext)(handle, pool, first, count, size, data, stride, flags);
}

}  // namespace

PFN_vkVoidFunction find_wait_hook(std::string_view name) {
  FRAMELENS_HOOK_TEMPLATE(GetFenceStatus, poll);
  FRAMELENS_HOOK_TEMPLATE(AcquireNextImageKHR, wait_with_limit);
  FRAMELENS_HOOK_TEMPLATE(AcquireNextImage2KHR, wait_with_limit);
  FRAMELENS_HOOK_TEMPLATE(DeviceWaitIdle, wait);
  FRAMELENS_HOOK_TEMPLATE(QueueWaitIdle, wait);
  FRAMELENS_HOOK_TEMPLATE(WaitForPresent2KHR, wait_with_limit);
  FRAMELENS_HOOK_TEMPLATE(WaitForFences, wait_with_limit);
  FRAMELENS_HOOK_TEMPLATE(WaitForPresentKHR, wait_with_limit);
  FRAMELENS_HOOK_TEMPLATE(WaitSemaphores, wait_with_limit);
  FRAMELENS_HOOK_TEMPLATE(WaitSemaphoresKHR, wait_with_limit);
  FRAMELENS_HOOK(GetQueryPoolResults, get_query_results);
  return nullptr;
}

}  // namespace framelens::vulkan
