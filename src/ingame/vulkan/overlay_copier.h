// Copies the overlay's picture onto the images of one swapchain, between the game's last work and
// the present. A copy needs no pipeline and runs on any queue that can present.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "ingame/gpu/overlay_link.h"
#include "ingame/vulkan/functions.h"

namespace framelens::vulkan {

struct Device;

// The game synchronises its uses of the swapchain, and so ours. Only wait() waits.
class OverlayCopier {
 public:
  OverlayCopier(Device& device, std::shared_ptr<gpu::OverlayLink> link, std::vector<VkImage> images,
                VkExtent2D extent, wire::PixelFormat format);
  OverlayCopier(const OverlayCopier&) = delete;
  OverlayCopier& operator=(const OverlayCopier&) = delete;
  // After wait(). The swapchain should be gone, since its presents may wait for our semaphores.
  ~OverlayCopier();

  std::span<const VkImage> images() const { return images_; }

  // Returns the semaphore to wait for in place of `waits`, or null if nothing was submitted.
  VkSemaphore draw(VkQueue queue, uint32_t image, std::span<const VkSemaphore> waits);
  // After a present that may have left our semaphore signalled.
  void give_up();
  // For the copies in flight, but not for ever.
  void wait();

 private:
  static constexpr uint32_t kUploads = 3;

  // A picture in memory that the GPU reads. Two timestamps come before its pixels.
  struct Upload {
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    char* mapped = nullptr;
    size_t room = 0;
    wire::OverlayPicture picture;
    uint64_t generation = 0;
    uint32_t copies = 0;  // In flight.
    bool is_timed = false;
  };
  struct Copy {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    VkFence fence = VK_NULL_HANDLE;
    Upload* upload = nullptr;
    bool takes_time = false;
  };

  void retire_finished();
  bool use_family(uint32_t family);
  void release_commands();
  bool make_room(Upload& upload, size_t bytes);
  void release(Upload& upload);
  void take(const gpu::OverlayLink::Offer& offer);
  bool make_copy();
  bool record(const Copy& copy, VkImage image);
  VkSemaphore submit(VkQueue queue, uint32_t image, std::span<const VkSemaphore> waits);

  Device& device_;
  const DeviceFunctions& next_;
  std::shared_ptr<gpu::OverlayLink> link_;
  std::vector<VkImage> images_;
  VkExtent2D extent_;
  wire::PixelFormat format_;

  // One for each image: a present's wait is known to be over only when its image comes back.
  std::vector<VkSemaphore> semaphores_;
  uint32_t family_ = VK_QUEUE_FAMILY_IGNORED;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkQueryPool queries_ = VK_NULL_HANDLE;
  std::array<Upload, kUploads> uploads_;
  Upload* shown_ = nullptr;
  std::deque<Copy> in_flight_;
  std::vector<Copy> idle_;
  std::vector<VkPipelineStageFlags> stages_;
  bool has_failed_ = false;
};

}  // namespace framelens::vulkan
