#include "swapchain.h"

#include <framelens/framelens.h>

#include <algorithm>
#include <stdexcept>

namespace example {

// Not an sRGB format, since the post pass applies the display's curve itself.
VkSurfaceFormatKHR choose_surface_format(const Gpu& gpu) {
  const auto formats = enumerate<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR,
                                                     gpu.physical_device(), gpu.surface());
  if (formats.empty()) throw std::runtime_error("the window has no Vulkan formats");
  const auto plain = std::ranges::find_if(formats, [](const VkSurfaceFormatKHR& it) {
    return it.format == VK_FORMAT_B8G8R8A8_UNORM || it.format == VK_FORMAT_R8G8B8A8_UNORM;
  });
  return plain != formats.end() ? *plain : formats.front();
}

Swapchain::Swapchain(const Gpu& gpu, VkRenderPass pass, VkExtent2D wanted_size) : gpu_(gpu) {
  VkSurfaceCapabilitiesKHR limits{};
  check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu.physical_device(), gpu.surface(), &limits),
        "query the window");
  size_ = limits.currentExtent.width != UINT32_MAX ? limits.currentExtent : wanted_size;
  const VkSurfaceFormatKHR format = choose_surface_format(gpu);
  const bool can_be_opaque =
      (limits.supportedCompositeAlpha & VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR) != 0;
  handle_ = gpu.make(vkCreateSwapchainKHR, vkDestroySwapchainKHR,
                     {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                      .surface = gpu.surface(),
                      .minImageCount = limits.minImageCount,
                      .imageFormat = format.format,
                      .imageColorSpace = format.colorSpace,
                      .imageExtent = size_,
                      .imageArrayLayers = 1,
                      .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                      .preTransform = limits.currentTransform,
                      .compositeAlpha = can_be_opaque ? VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR
                                                      : VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR,
                      .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                      .clipped = VK_TRUE});

  for (VkImage image : enumerate<VkImage>(vkGetSwapchainImagesKHR, gpu.device(), handle_.get())) {
    Target target{.index = static_cast<uint32_t>(targets_.size())};
    target.view = gpu.make_view(image, format.format);
    target.framebuffer = gpu.make_framebuffer(pass, size_, {target.view.get()});
    target.drawn = gpu.make(vkCreateSemaphore, vkDestroySemaphore,
                            {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
    targets_.push_back(std::move(target));
  }
}

const Swapchain::Target* Swapchain::acquire(VkSemaphore available) {
  FRAMELENS_ZONE("acquire image");
  uint32_t index = 0;
  const VkResult result =
      vkAcquireNextImageKHR(gpu_.device(), handle_.get(), UINT64_MAX, available, {}, &index);
  stale_ |= result != VK_SUCCESS;
  if (result == VK_ERROR_OUT_OF_DATE_KHR) return nullptr;
  check(result, "get an image of the window");
  return &targets_[index];
}

void Swapchain::present(const Target& target) {
  FRAMELENS_ZONE("present");
  VkSemaphore drawn = target.drawn.get();
  VkSwapchainKHR swapchain = handle_.get();
  const VkPresentInfoKHR info{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                              .waitSemaphoreCount = 1,
                              .pWaitSemaphores = &drawn,
                              .swapchainCount = 1,
                              .pSwapchains = &swapchain,
                              .pImageIndices = &target.index};
  const VkResult result = vkQueuePresentKHR(gpu_.queue(), &info);
  stale_ |= result != VK_SUCCESS;
  if (result != VK_ERROR_OUT_OF_DATE_KHR) check(result, "present a frame");
}

}  // namespace example
