// Blits the overlay's picture onto the windows that one context swaps.
//
// A blit depends on little of the game's state, and needs no program: one that the game has deleted
// while it is in use could not be put back.
#pragma once

#include <array>
#include <list>

#include "ingame/gl/query_pool.h"
#include "ingame/gpu/overlay_link.h"

namespace framelens::gl {

// A window that is about to be swapped.
class SwappedWindow {
 public:
  struct Size {
    uint32_t width;
    uint32_t height;
  };

  SwappedWindow(uintptr_t its_handle, bool is_it_current)
      : handle(its_handle), is_current(is_it_current) {}
  virtual ~SwappedWindow() = default;
  // It may have to ask the display server.
  virtual Size size() const = 0;

  uintptr_t handle;
  bool is_current;
};

// The context must be current, and not within glBegin or glNewList. Its state stays as it is.
class Overlay {
 public:
  Overlay(const Driver& gl, QueryPool& queries) : gl_(gl), queries_(queries) {}

  void draw(const SwappedWindow& swapped);
  // The game is about to bind, or has deleted, a framebuffer whose name it may never have
  // generated.
  void yield_framebuffer(GLuint name) {
    if (name != 0 && !windows_.empty()) delete_framebuffer(name);
  }

 private:
  struct Window {
    Window(uintptr_t its_handle, SwappedWindow::Size its_size);

    uintptr_t handle;
    SwappedWindow::Size size;
    gpu::OverlayLink link;
    int64_t swapped_ns = 0;
    int64_t measured_ns = 0;
    std::array<GLint, 4> viewport{};  // At that time.
    GLuint framebuffer = 0;           // It holds the picture.
    wire::OverlayPicture picture;
    uint64_t generation = 0;
    std::array<GLuint, 2> stamps{};  // Around a blit, until they have been read.
  };

  Window& window_for(const SwappedWindow& swapped, int64_t now_ns);
  void measure(Window& window, const SwappedWindow& swapped, int64_t now_ns) const;
  void delete_framebuffer(GLuint name);
  bool upload(Window& window, const gpu::OverlayLink::Offer& offer) const;
  void blit(const Window& window) const;
  void show_new(Window& window, const gpu::OverlayLink::Offer& offer);
  void stamp(GLuint& query);
  void read_stamps(Window& window);

  const Driver& gl_;
  QueryPool& queries_;
  std::list<Window> windows_;
};

}  // namespace framelens::gl
