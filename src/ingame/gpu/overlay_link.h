// The game's end of wire/overlay.h, for one window.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "wire/overlay.h"

namespace framelens::gpu {

// The part of a picture that a window has room for, and where it goes. All count from the top left.
struct OverlayPlace {
  uint32_t x;
  uint32_t y;
  uint32_t width;
  uint32_t height;
};

OverlayPlace place(const wire::OverlayPicture& picture, uint32_t width, uint32_t height);

// Nothing here waits or throws. Without a recorder there is never a picture.
class OverlayLink {
 public:
  struct Offer {
    uint64_t generation;
    wire::OverlayPicture picture;
    std::span<const char> pixels;
  };

  // Counts a frame, and the thread's CPU time during its own life as the overlay's. Time in which
  // the thread is blocked stays out: a driver may wait there for the game's work, as it otherwise
  // would in the present.
  class Charge {
   public:
    explicit Charge(OverlayLink& link);
    Charge(const Charge&) = delete;
    Charge& operator=(const Charge&) = delete;
    ~Charge();

   private:
    OverlayLink& link_;
    int64_t since_ns_;
  };

  // The zone around taking a new picture, which is the overlay's longest step. Hitches are
  // blamed on the overlay by this name.
  static constexpr std::string_view kUploadZone = "framelens overlay";

  static bool is_wanted();

  OverlayLink(uint32_t width, uint32_t height, wire::PixelFormat format);
  OverlayLink(const OverlayLink&) = delete;
  OverlayLink& operator=(const OverlayLink&) = delete;
  ~OverlayLink();

  void describe(uint32_t width, uint32_t height, wire::PixelFormat format);
  void refuse(wire::OverlayObstacle obstacle);

  // At each present. Nothing while the overlay is hidden, or the recorder is gone or stopped.
  std::optional<Offer> look(int64_t now_ns);
  // After the offer's pixels have been copied: whether the recorder has left them alone.
  bool is_whole(const Offer& offer) const;
  void add_gpu_time(uint64_t time_ns);

 private:
  wire::OverlayWindow* shared_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace framelens::gpu
