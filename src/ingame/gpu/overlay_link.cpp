#include "ingame/gpu/overlay_link.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "ingame/runtime/clock.h"
#include "ingame/runtime/errno_keeper.h"
#include "ingame/runtime/shared_memory.h"
#include "wire/channel.h"

namespace framelens::gpu {
namespace {

wire::SessionKey overlay_key() {
  const char* text = std::getenv(wire::kOverlayVariable);
  return {text != nullptr ? std::strtoull(text, nullptr, 16) : 0};
}

int64_t thread_cpu_ns() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// The margin gives way before the picture does.
uint32_t start_along(uint32_t spare, uint32_t halves, uint32_t margin) {
  margin = std::min(margin, spare / 2);
  return margin + (spare - 2 * margin) * std::min(halves, 2U) / 2;
}

}  // namespace

OverlayPlace place(const wire::OverlayPicture& picture, uint32_t width, uint32_t height) {
  const uint32_t shown_width = std::min<uint32_t>(picture.width, width);
  const uint32_t shown_height = std::min<uint32_t>(picture.height, height);
  return {start_along(width - shown_width, picture.across, picture.margin),
          start_along(height - shown_height, picture.down, picture.margin), shown_width,
          shown_height};
}

OverlayLink::Charge::Charge(OverlayLink& link) : link_(link), since_ns_(thread_cpu_ns()) {}

OverlayLink::Charge::~Charge() {
  link_.shared_->cpu_ns += thread_cpu_ns() - since_ns_;
  ++link_.shared_->frames;
}

bool OverlayLink::is_wanted() { return overlay_key().value != 0; }

OverlayLink::OverlayLink(uint32_t width, uint32_t height, wire::PixelFormat format) {
  const runtime::ErrnoKeeper keeper;
  const runtime::SharedMemory memory =
      runtime::make_shared_memory("framelens-overlay", wire::kOverlayBytes, 2 * wire::kPageBytes);
  if (memory.fd < 0) return;
  shared_ = static_cast<wire::OverlayWindow*>(runtime::map_shared_memory(memory));
  bytes_ = memory.bytes;
  if (shared_ != nullptr) {
    const char* display = std::getenv("DISPLAY");
    std::string_view(display != nullptr ? display : "")
        .copy(shared_->x_display.data(), shared_->x_display.size() - 1);
    shared_->presented_ns = runtime::monotonic_ns();
    describe(width, height, format);
    wire::send_overlay_window(overlay_key(), memory.fd);
  }
  runtime::close_descriptor(memory.fd);
}

OverlayLink::~OverlayLink() {
  if (shared_ == nullptr) return;
  shared_->closed = 1;
  munmap(shared_, bytes_);
}

void OverlayLink::describe(uint32_t width, uint32_t height, wire::PixelFormat format) {
  if (shared_ == nullptr) return;
  shared_->width = width;
  shared_->height = height;
  shared_->format = format;
}

void OverlayLink::refuse(wire::OverlayObstacle obstacle) {
  if (shared_ != nullptr) shared_->obstacle = obstacle;
}

std::optional<OverlayLink::Offer> OverlayLink::look(int64_t now_ns) {
  if (shared_ == nullptr) return std::nullopt;
  shared_->presented_ns.store(now_ns, std::memory_order_relaxed);
  if (now_ns - shared_->vouched_ns > wire::kOverlayLifeNs) return std::nullopt;
  Offer offer{.generation = shared_->generation};
  offer.picture = shared_->pictures[offer.generation % 2];
  const size_t bytes = offer.picture.bytes();
  if (bytes == 0 || bytes > wire::overlay_room(bytes_)) return std::nullopt;
  offer.pixels = {
      reinterpret_cast<const char*>(shared_) + wire::overlay_offset(bytes_, offer.generation),
      bytes};
  return offer;
}

bool OverlayLink::is_whole(const Offer& offer) const {
  std::atomic_thread_fence(std::memory_order_acquire);
  return shared_->generation == offer.generation;
}

void OverlayLink::add_gpu_time(uint64_t time_ns) {
  shared_->gpu_ns += time_ns;
  ++shared_->gpu_frames;
}

}  // namespace framelens::gpu
