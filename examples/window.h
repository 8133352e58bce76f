// An X11 window, through xcb. Wayland desktops show it through XWayland.
#pragma once

#include <vulkan/vulkan_core.h>
#include <xcb/xcb.h>

namespace example {

class Window {
 public:
  static constexpr const char* kSurfaceExtension = "VK_KHR_xcb_surface";

  // Throws std::runtime_error when there is no display.
  Window(const char* title, VkExtent2D size);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  // Returns false once the user has closed the window.
  bool handle_events();

  VkExtent2D size() const { return size_; }
  VkResult create_surface(VkInstance instance, VkSurfaceKHR* surface) const;

 private:
  xcb_atom_t atom(const char* name) const;

  xcb_connection_t* connection_;
  xcb_window_t id_ = 0;
  xcb_atom_t close_request_ = 0;
  VkExtent2D size_;
};

}  // namespace example
