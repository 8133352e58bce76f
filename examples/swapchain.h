// The window's images, at one size.
#pragma once

#include <vector>

#include "gpu.h"

namespace example {

VkSurfaceFormatKHR choose_surface_format(const Gpu& gpu);

class Swapchain {
 public:
  struct Target {
    uint32_t index;
    Owned<VkImageView> view;
    Owned<VkFramebuffer> framebuffer;
    Owned<VkSemaphore> drawn;  // For the submit that draws the image to signal.
  };

  // Makes framebuffers for `pass`. The surface may overrule `wanted_size`.
  Swapchain(const Gpu& gpu, VkRenderPass pass, VkExtent2D wanted_size);

  // The next image, which is free once `available` signals. Null if the swapchain is stale.
  const Target* acquire(VkSemaphore available);
  void present(const Target& target);

  VkExtent2D size() const { return size_; }
  // The window has changed, so that a new swapchain is needed.
  bool is_stale() const { return stale_; }

 private:
  const Gpu& gpu_;
  VkExtent2D size_;
  bool stale_ = false;
  Owned<VkSwapchainKHR> handle_;
  std::vector<Target> targets_;
};

}  // namespace example
