#include "ingame/gl/x_windows.h"

#include <atomic>
#include <cstdlib>

#include "ingame/gl/hooks.h"

namespace framelens::gl {
namespace {

// XGetXCBConnection, xcb_get_geometry and xcb_get_geometry_reply. A cookie is passed as a number.
void* (*connection_of)(void* display) = nullptr;
unsigned (*ask)(void* connection, uint32_t drawable) = nullptr;
void* (*reply_to)(void* connection, unsigned cookie, void** error) = nullptr;
constinit std::atomic<bool> was_sought{false};
constinit std::atomic<bool> is_found{false};

template <typename Function>
bool find(Function& function, const void* neighbour, const char* name) {
  void* found = preload().find_beside(neighbour, name);
  if (found != nullptr) preload().keep_loaded(found);
  function = reinterpret_cast<Function>(found);
  return found != nullptr;
}

}  // namespace

void find_xcb(const void* neighbour) {
  if (was_sought.exchange(true)) return;
  is_found = find(connection_of, neighbour, "XGetXCBConnection") &&
             find(ask, neighbour, "xcb_get_geometry") &&
             find(reply_to, neighbour, "xcb_get_geometry_reply");
}

bool is_x_window(void* display, uintptr_t window) {
  if (!is_found) return false;
  void* connection = connection_of(display);
  void* error = nullptr;
  void* reply = reply_to(connection, ask(connection, static_cast<uint32_t>(window)), &error);
  const bool exists = reply != nullptr;
  std::free(reply);
  std::free(error);
  return exists;
}

}  // namespace framelens::gl
