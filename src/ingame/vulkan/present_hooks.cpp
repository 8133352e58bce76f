// Ends a frame at each present, tells the game's windows apart, and calls on the overlay.
#include <algorithm>
#include <mutex>
#include <span>
#include <vector>

#include "ingame/gpu/reporting.h"
#include "ingame/runtime/runtime.h"
#include "ingame/vulkan/device.h"
#include "ingame/vulkan/hooks.h"

namespace framelens::vulkan {
namespace {

// A window is a surface, which outlives its swapchains. It gets its number at its first present, so
// a surface that only probes the driver takes none.
class Windows {
 public:
  wire::Frame next_frame(const void* surface) {
    const std::lock_guard lock(mutex_);
    auto window = std::ranges::find(windows_, surface, &Window::surface);
    if (window == windows_.end()) window = std::ranges::find(windows_, nullptr, &Window::surface);
    if (window == windows_.end()) window = windows_.emplace(windows_.end());
    window->surface = surface;
    return {.origin = wire::FrameOrigin::kVulkanPresent,
            .window = static_cast<uint32_t>(window - windows_.begin()),
            .sequence = window->frames++};
  }

  void close(const void* surface) {
    const std::lock_guard lock(mutex_);
    const auto window = std::ranges::find(windows_, surface, &Window::surface);
    if (window != windows_.end()) window->surface = nullptr;
  }

 private:
  struct Window {
    const void* surface;  // Null while the number is free.
    uint64_t frames;
  };

  std::mutex mutex_;
  std::vector<Window> windows_;
};

// Never destroyed, since a game's thread may present while the process exits.
Windows& windows() {
  static auto* const all = new Windows();
  return *all;
}

VkResult create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR* info,
                          const VkAllocationCallbacks* allocator, VkSwapchainKHR* swapchain) {
  Device& device = device_of(handle);
  const VkResult result = device.overlays
                              ? device.overlays->create_swapchain(*info, allocator, swapchain)
                              : device.next.CreateSwapchainKHR(handle, info, allocator, swapchain);
  if (result == VK_SUCCESS) guarded([&] { device.surfaces.insert(*swapchain, info->surface); });
  return result;
}

void destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                       const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  device.surfaces.erase(swapchain);
  guarded([&] { windows().close(swapchain); });
  if (device.overlays) return device.overlays->destroy_swapchain(swapchain, allocator);
  device.next.DestroySwapchainKHR(handle, swapchain, allocator);
}

// The frame ends when the call returns, so that time spent blocked in it belongs to this frame. The
// game has done a frame's work even if the swapchain turns out to be out of date.
VkResult queue_present(VkQueue queue, const VkPresentInfoKHR* info) {
  Device& device = device_of(queue);
  const VkResult result = [&] {
    const gpu::ApiZone zone(kFunctionName<&DeviceFunctions::QueuePresentKHR>);
    return device.overlays ? device.overlays->present(queue, *info)
                           : device.next.QueuePresentKHR(queue, info);
  }();
  if (result == VK_ERROR_DEVICE_LOST) say(Note::kDeviceLost);
  if (!runtime::recording()) return result;
  device.heaps->repeat();
  for (VkSwapchainKHR swapchain : std::span(info->pSwapchains, info->swapchainCount)) {
    // A swapchain from vkCreateSharedSwapchainsKHR stands for its own window.
    const void* surface = swapchain;
    device.surfaces.visit(swapchain, [&](VkSurfaceKHR known) { surface = known; });
    if (!guarded([&] { runtime::emit(windows().next_frame(surface)); })) {
      runtime::count_lost(wire::Source::kFrames, 1);
    }
  }
  return result;
}

}  // namespace

void destroy_surface(VkInstance instance, VkSurfaceKHR surface,
                     const VkAllocationCallbacks* allocator) {
  guarded([&] {
    windows().close(surface);
    Overlays::forget_surface(surface);
  });
  instance_of(instance).next.DestroySurfaceKHR(instance, surface, allocator);
}

PFN_vkVoidFunction find_present_hook(std::string_view name) {
  FRAMELENS_HOOK(CreateSwapchainKHR, create_swapchain);
  FRAMELENS_HOOK(DestroySwapchainKHR, destroy_swapchain);
  FRAMELENS_HOOK(QueuePresentKHR, queue_present);
  return nullptr;
}

}  // namespace framelens::vulkan
