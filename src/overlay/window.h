// The recorder's end of wire/overlay.h. Whatever the game has written there is checked.
#pragma once

#include <optional>
#include <string>

#include "base/file.h"
#include "model/capture.h"
#include "overlay/picture.h"
#include "wire/overlay.h"

namespace framelens::overlay {

class Window {
 public:
  // `memory` has at least two pages.
  Window(int pid, int inner_pid, Mapping memory)
      : pid_(pid), inner_pid_(inner_pid), memory_(std::move(memory)) {}
  Window(Window&&) = default;
  Window& operator=(Window&&) = default;
  // The game stops showing the picture at once.
  ~Window();

  int pid() const { return pid_; }
  // What the process calls itself.
  int inner_pid() const { return inner_pid_; }
  uint64_t area() const { return uint64_t{shared().width} * shared().height; }
  bool is_closed() const;
  int64_t presented_ns() const { return shared().presented_ns; }
  std::string x_display() const;
  // Why it cannot show the overlay, and what to do. Empty if it can.
  std::string_view obstacle() const;
  // "1280x800"
  std::string describe() const;

  void show(Canvas& canvas, const Scene& scene, int64_t time_ns);
  // Adds what the overlay has cost the game since the last call.
  void take_cost(model::OverlayCost& cost);

 private:
  wire::OverlayWindow& shared() const {
    return *reinterpret_cast<wire::OverlayWindow*>(memory_.data());
  }

  int pid_;
  int inner_pid_;
  Mapping memory_;
  uint64_t generation_ = 0;
  wire::OverlayPicture shown_;
  std::array<uint64_t, 4> taken_{};
};

}  // namespace framelens::overlay
