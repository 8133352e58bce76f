#include "window.h"

#include <vulkan/vulkan_xcb.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace example {

Window::Window(const char* title, VkExtent2D size) : size_(size) {
  int screen_number = 0;
  connection_ = xcb_connect(nullptr, &screen_number);
  if (xcb_connection_has_error(connection_) != 0) {
    xcb_disconnect(connection_);
    throw std::runtime_error("cannot open a window; set DISPLAY, or run under xvfb-run");
  }
  xcb_screen_iterator_t screen = xcb_setup_roots_iterator(xcb_get_setup(connection_));
  for (; screen_number > 0; --screen_number) xcb_screen_next(&screen);

  id_ = xcb_generate_id(connection_);
  const uint32_t events = XCB_EVENT_MASK_STRUCTURE_NOTIFY;
  xcb_create_window(connection_, XCB_COPY_FROM_PARENT, id_, screen.data->root, 0, 0,
                    static_cast<uint16_t>(size.width), static_cast<uint16_t>(size.height), 0,
                    XCB_WINDOW_CLASS_INPUT_OUTPUT, screen.data->root_visual, XCB_CW_EVENT_MASK,
                    &events);
  xcb_change_property(connection_, XCB_PROP_MODE_REPLACE, id_, XCB_ATOM_WM_NAME, XCB_ATOM_STRING, 8,
                      static_cast<uint32_t>(std::strlen(title)), title);
  close_request_ = atom("WM_DELETE_WINDOW");
  xcb_change_property(connection_, XCB_PROP_MODE_REPLACE, id_, atom("WM_PROTOCOLS"), XCB_ATOM_ATOM,
                      32, 1, &close_request_);
  xcb_map_window(connection_, id_);
  xcb_flush(connection_);
}

Window::~Window() { xcb_disconnect(connection_); }

xcb_atom_t Window::atom(const char* name) const {
  const auto request = xcb_intern_atom(connection_, 0, static_cast<uint16_t>(strlen(name)), name);
  xcb_intern_atom_reply_t* reply = xcb_intern_atom_reply(connection_, request, nullptr);
  const xcb_atom_t found = reply != nullptr ? reply->atom : xcb_atom_t{XCB_ATOM_NONE};
  std::free(reply);
  return found;
}

bool Window::handle_events() {
  bool open = true;
  while (xcb_generic_event_t* event = xcb_poll_for_event(connection_)) {
    const int type = event->response_type & 0x7F;  // The top bit says who sent it.
    if (type == XCB_CONFIGURE_NOTIFY) {
      const auto* change = reinterpret_cast<xcb_configure_notify_event_t*>(event);
      size_ = {change->width, change->height};
    } else if (type == XCB_CLIENT_MESSAGE) {
      const auto* message = reinterpret_cast<xcb_client_message_event_t*>(event);
      if (message->data.data32[0] == close_request_) open = false;
    }
    std::free(event);
  }
  return open && xcb_connection_has_error(connection_) == 0;
}

VkResult Window::create_surface(VkInstance instance, VkSurfaceKHR* surface) const {
  const VkXcbSurfaceCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
                                       .connection = connection_,
                                       .window = id_};
  return vkCreateXcbSurfaceKHR(instance, &info, nullptr, surface);
}

}  // namespace example
