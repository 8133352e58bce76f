#include "ingame/vulkan/overlays.h"

#include <algorithm>

#include "ingame/vulkan/chain_copy.h"
#include "ingame/vulkan/device.h"
#include "ingame/vulkan/hooks.h"

namespace framelens::vulkan {
namespace {

using wire::OverlayObstacle;

std::optional<wire::PixelLayout> pixel_layout_of(VkFormat format) {
  using enum wire::PixelLayout;
  switch (format) {
    case VK_FORMAT_B8G8R8A8_UNORM:
    case VK_FORMAT_B8G8R8A8_SRGB:
      return kBgra8;
    case VK_FORMAT_R8G8B8A8_UNORM:
    case VK_FORMAT_R8G8B8A8_SRGB:
    case VK_FORMAT_A8B8G8R8_UNORM_PACK32:
    case VK_FORMAT_A8B8G8R8_SRGB_PACK32:
      return kRgba8;
    case VK_FORMAT_R16G16B16A16_UNORM:
      return kRgba16;
    case VK_FORMAT_R16G16B16A16_SFLOAT:
      return kRgbaHalf;
    case VK_FORMAT_A2R10G10B10_UNORM_PACK32:
      return kA2Rgb10;
    case VK_FORMAT_A2B10G10R10_UNORM_PACK32:
      return kA2Bgr10;
    case VK_FORMAT_R5G6B5_UNORM_PACK16:
      return kRgb565;
    case VK_FORMAT_B5G6R5_UNORM_PACK16:
      return kBgr565;
    default:
      return std::nullopt;
  }
}

wire::Transfer transfer_of(VkColorSpaceKHR space) {
  switch (space) {
    case VK_COLOR_SPACE_HDR10_ST2084_EXT:
      return wire::Transfer::kPq;
    case VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT:
    case VK_COLOR_SPACE_DISPLAY_P3_LINEAR_EXT:
    case VK_COLOR_SPACE_BT709_LINEAR_EXT:
    case VK_COLOR_SPACE_BT2020_LINEAR_EXT:
    case VK_COLOR_SPACE_ADOBERGB_LINEAR_EXT:
      return wire::Transfer::kLinear;
    default:
      return wire::Transfer::kSrgb;
  }
}

// A surface keeps its link from one swapchain to the next, so that the overlay does not blink while
// the window is resized. It is never destroyed, since a thread may present while the process exits.
struct SurfaceLinks {
  std::mutex mutex;
  std::map<VkSurfaceKHR, std::shared_ptr<gpu::OverlayLink>> all;
};
SurfaceLinks& surface_links() {
  static auto* const links = new SurfaceLinks();
  return *links;
}

std::shared_ptr<gpu::OverlayLink> link_for(VkSurfaceKHR surface, VkExtent2D extent,
                                           wire::PixelFormat format) {
  const std::lock_guard lock(surface_links().mutex);
  std::shared_ptr<gpu::OverlayLink>& link = surface_links().all[surface];
  if (!link) link = std::make_shared<gpu::OverlayLink>(extent.width, extent.height, format);
  link->describe(extent.width, extent.height, format);
  return link;
}

bool enables_imageless_framebuffers(const VkDeviceCreateInfo& info) {
  const auto* alone = find_in_chain<VkPhysicalDeviceImagelessFramebufferFeatures>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES);
  const auto* all = find_in_chain<VkPhysicalDeviceVulkan12Features>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  return (alone != nullptr && alone->imagelessFramebuffer != VK_FALSE) ||
         (all != nullptr && all->imagelessFramebuffer != VK_FALSE);
}

}  // namespace

Overlays::Overlays(Device& device, const VkDeviceCreateInfo& info)
    : device_(device), has_imageless_framebuffers_(enables_imageless_framebuffers(info)) {}

Overlays::~Overlays() {
  for (const auto& [handle, swapchain] : swapchains_) swapchain.copier->wait();
}

void Overlays::forget_surface(VkSurfaceKHR surface) {
  const std::lock_guard lock(surface_links().mutex);
  surface_links().all.erase(surface);
}

OverlayObstacle Overlays::obstacle_to(const VkSwapchainCreateInfoKHR& info) const {
  if (!pixel_layout_of(info.imageFormat)) return OverlayObstacle::kFormat;
  if ((info.flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR) != 0 ||
      info.presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
      info.presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR ||
      device_.families.front().obstacle == Note::kDeviceGroup) {
    return OverlayObstacle::kSpecialSwapchain;
  }
  VkSurfaceCapabilitiesKHR limits{};
  const bool takes_copies = device_.instance->next.GetPhysicalDeviceSurfaceCapabilitiesKHR(
                                device_.physical, info.surface, &limits) == VK_SUCCESS &&
                            (limits.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT) != 0;
  return takes_copies ? OverlayObstacle::kNone : OverlayObstacle::kNoCopies;
}

VkResult Overlays::create_swapchain(const VkSwapchainCreateInfoKHR& info,
                                    const VkAllocationCallbacks* allocator,
                                    VkSwapchainKHR* swapchain) {
  const OverlayObstacle obstacle = obstacle_to(info);
  VkSwapchainCreateInfoKHR edited = info;
  if (obstacle == OverlayObstacle::kNone) edited.imageUsage |= VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  const VkResult result =
      device_.next.CreateSwapchainKHR(device_.handle, &edited, allocator, swapchain);
  if (result != VK_SUCCESS) return result;
  guarded([&] {
    const wire::PixelFormat format{pixel_layout_of(info.imageFormat).value_or(wire::PixelLayout{}),
                                   transfer_of(info.imageColorSpace)};
    std::shared_ptr<gpu::OverlayLink> link = link_for(info.surface, info.imageExtent, format);
    link->refuse(obstacle);
    if (obstacle != OverlayObstacle::kNone) return;
    auto copier = std::make_unique<OverlayCopier>(
        device_, std::move(link),
        enumerate<VkImage>(device_.next.GetSwapchainImagesKHR, device_.handle, *swapchain),
        info.imageExtent, format);
    const std::lock_guard lock(mutex_);
    swapchains_[*swapchain] = {std::move(copier), info.imageUsage};
  });
  return result;
}

void Overlays::destroy_swapchain(VkSwapchainKHR swapchain, const VkAllocationCallbacks* allocator) {
  std::unique_lock lock(mutex_);
  const auto entry = swapchains_.extract(swapchain);
  lock.unlock();
  if (entry) entry.mapped().copier->wait();
  device_.next.DestroySwapchainKHR(device_.handle, swapchain, allocator);
}

// An imageless framebuffer states the usage of its views, which must be exactly that
// (VUID-VkRenderPassBeginInfo-framebuffer-04627). So they must not inherit the bit that we added.
VkResult Overlays::create_view(const VkImageViewCreateInfo& info,
                               const VkAllocationCallbacks* allocator, VkImageView* view) {
  constexpr VkStructureType kType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO;
  VkImageViewCreateInfo edited = info;
  VkImageViewUsageCreateInfo usage{kType, info.pNext};
  if (has_imageless_framebuffers_ &&
      find_in_chain<VkImageViewUsageCreateInfo>(info.pNext, kType) == nullptr) {
    const std::lock_guard lock(mutex_);
    for (const auto& [handle, swapchain] : swapchains_) {
      if (std::ranges::count(swapchain.copier->images(), info.image) == 0) continue;
      usage.usage = swapchain.games_usage;
      edited.pNext = &usage;
    }
  }
  return device_.next.CreateImageView(device_.handle, &edited, allocator, view);
}

OverlayCopier* Overlays::copier_of(VkSwapchainKHR swapchain) {
  const std::lock_guard lock(mutex_);
  const auto found = swapchains_.find(swapchain);
  return found != swapchains_.end() ? found->second.copier.get() : nullptr;
}

VkResult Overlays::present(VkQueue queue, const VkPresentInfoKHR& games) {
  VkPresentInfoKHR info = games;
  VkSemaphore copied = VK_NULL_HANDLE;
  std::pmr::monotonic_buffer_resource memory;
  guarded([&] {
    // The game's regions leave the overlay out. Without any, the whole image counts as changed.
    constexpr VkStructureType kRegions = VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR;
    if (find_in_chain<VkPresentRegionsKHR>(info.pNext, kRegions) != nullptr) {
      if (auto* regions = editable_link<VkPresentRegionsKHR>(info.pNext, kRegions, memory))
        regions->pRegions = nullptr;
    }
    // With several swapchains, each copy waits for the one before.
    for (uint32_t i = 0; i < info.swapchainCount; ++i) {
      OverlayCopier* copier = copier_of(info.pSwapchains[i]);
      if (copier == nullptr) continue;
      VkSemaphore signalled = copier->draw(queue, info.pImageIndices[i],
                                           {info.pWaitSemaphores, info.waitSemaphoreCount});
      if (signalled == VK_NULL_HANDLE) continue;
      copied = signalled;
      info.waitSemaphoreCount = 1;
      info.pWaitSemaphores = &copied;
    }
  });
  const VkResult result = device_.next.QueuePresentKHR(queue, &info);
  // A present that is rejected for any other reason still waits for its semaphores.
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
    for (VkSwapchainKHR swapchain : std::span(info.pSwapchains, info.swapchainCount)) {
      if (OverlayCopier* copier = copier_of(swapchain)) copier->give_up();
    }
  }
  return result;
}

}  // namespace framelens::vulkan
