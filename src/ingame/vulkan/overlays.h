// The overlay on each of a device's swapchains.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "ingame/vulkan/overlay_copier.h"

namespace framelens::vulkan {

// Any thread may call anything, as far as Vulkan allows the call that it stands in for.
class Overlays {
 public:
  Overlays(Device& device, const VkDeviceCreateInfo& info);
  Overlays(const Overlays&) = delete;
  Overlays& operator=(const Overlays&) = delete;
  // For the swapchains that the game has left behind.
  ~Overlays();

  // These four make the game's call.
  VkResult create_swapchain(const VkSwapchainCreateInfoKHR& info,
                            const VkAllocationCallbacks* allocator, VkSwapchainKHR* swapchain);
  void destroy_swapchain(VkSwapchainKHR swapchain, const VkAllocationCallbacks* allocator);
  VkResult create_view(const VkImageViewCreateInfo& info, const VkAllocationCallbacks* allocator,
                       VkImageView* view);
  VkResult present(VkQueue queue, const VkPresentInfoKHR& games);

  static void forget_surface(VkSurfaceKHR surface);

 private:
  struct Swapchain {
    std::unique_ptr<OverlayCopier> copier;
    VkImageUsageFlags games_usage;
  };

  wire::OverlayObstacle obstacle_to(const VkSwapchainCreateInfoKHR& info) const;
  OverlayCopier* copier_of(VkSwapchainKHR swapchain);

  Device& device_;
  bool has_imageless_framebuffers_;
  std::mutex mutex_;
  std::map<VkSwapchainKHR, Swapchain> swapchains_;
};

}  // namespace framelens::vulkan
