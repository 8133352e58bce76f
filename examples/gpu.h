// The Vulkan device, and helpers that make and name its objects. Failures throw
// std::runtime_error.
#pragma once

#include <framelens/milestones.h>
#include <vulkan/vulkan_core.h>

#include <functional>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <vector>

#include "window.h"

namespace example {

// Every device can render to this format and sample it.
inline constexpr VkFormat kDepthFormat = VK_FORMAT_D16_UNORM;

// `doing` completes "cannot ...".
void check(VkResult result, const char* doing);

// A Vulkan handle that destroys its object.
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

// The items of a Vulkan function that takes a count and an array last.
template <typename Item, typename Function, typename... Arguments>
std::vector<Item> enumerate(Function function, Arguments... arguments) {
  uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<Item> items(count);
  function(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

struct Buffer {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> handle;
  void* mapped;
};

struct Image {
  Owned<VkDeviceMemory> memory;
  Owned<VkImage> handle;
  Owned<VkImageView> view;
};

class Gpu {
 public:
  // Picks the best device that can draw to `window`.
  explicit Gpu(const Window& window);

  template <typename Info, typename Handle>
  Owned<Handle> make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                        Handle*),
                     void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                     const Info& info) const {
    Handle handle{};
    check(create(device(), &info, nullptr, &handle), "create a Vulkan object");
    return own(handle, destroy);
  }

  template <typename Handle>
  Owned<Handle> own(Handle handle,
                    void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) const {
    return {handle, [owner = device(), destroy](Handle it) { destroy(owner, it, nullptr); }};
  }

  Buffer make_buffer(VkDeviceSize bytes, VkBufferUsageFlags usage) const;  // Full of zeros.
  Image make_image(VkExtent2D size, VkFormat format, VkImageUsageFlags usage) const;
  Owned<VkImageView> make_view(VkImage image, VkFormat format) const;
  Owned<VkFramebuffer> make_framebuffer(VkRenderPass pass, VkExtent2D size,
                                        std::initializer_list<VkImageView> views) const;
  Owned<FramelensMilestones*> make_milestones() const;  // It may be null, which does no harm.

  // framelens calls GPU work by these names. Without VK_EXT_debug_utils they do nothing.
  void set_name(VkObjectType type, const void* object, const char* name) const;
  void begin_label(VkCommandBuffer commands, const char* name) const;
  void end_label(VkCommandBuffer commands) const;

  VkSurfaceKHR surface() const { return surface_.get(); }
  VkPhysicalDevice physical_device() const { return physical_device_; }
  const char* name() const { return properties_.deviceName; }
  VkDevice device() const { return device_.get(); }
  uint32_t queue_family() const { return queue_family_; }
  VkQueue queue() const { return queue_; }

 private:
  void create_instance();
  void choose_device();
  void create_device();
  Owned<VkDeviceMemory> allocate(const VkMemoryRequirements& needs,
                                 VkMemoryPropertyFlags flags) const;

  Owned<VkInstance> instance_;
  Owned<VkSurfaceKHR> surface_;
  VkPhysicalDevice physical_device_{};
  VkPhysicalDeviceProperties properties_{};
  uint32_t queue_family_ = 0;
  Owned<VkDevice> device_;
  VkQueue queue_{};
  PFN_vkSetDebugUtilsObjectNameEXT set_name_ = nullptr;
  PFN_vkCmdBeginDebugUtilsLabelEXT begin_label_ = nullptr;
  PFN_vkCmdEndDebugUtilsLabelEXT end_label_ = nullptr;
};

}  // namespace example
