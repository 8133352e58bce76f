#include "overlay/window.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstring>

#include "overlay/pixels.h"

namespace framelens::overlay {
namespace {

int side_of(const std::atomic<uint32_t>& side) {
  return static_cast<int>(std::min<uint32_t>(side, UINT16_MAX));
}

}  // namespace

Window::~Window() {
  if (memory_.data() != nullptr) shared().vouched_ns = 0;
}

bool Window::is_closed() const {
  return shared().closed != 0 || (kill(pid_, 0) != 0 && errno == ESRCH);
}

std::string Window::x_display() const {
  const auto name = shared().x_display;
  return {name.data(), strnlen(name.data(), name.size())};
}

std::string_view Window::obstacle() const {
  switch (shared().obstacle.load()) {
    case wire::OverlayObstacle::kNone:
      return {};
    case wire::OverlayObstacle::kFormat:
      return "its pixel format is not supported: have the game use 8, 10 or 16 bits a channel";
    case wire::OverlayObstacle::kNoCopies:
      return "the driver cannot copy to its images, or not on the queue that presents them";
    case wire::OverlayObstacle::kSpecialSwapchain:
      return "its swapchain is protected, shared with the display, or on several GPUs";
    case wire::OverlayObstacle::kOldGl:
      return "its context is older than OpenGL 3.0 or OpenGL ES 3.0: use a newer driver";
    case wire::OverlayObstacle::kMultisampledEs:
      return "OpenGL ES cannot copy to a multisampled window: turn that off, or use desktop OpenGL";
    case wire::OverlayObstacle::kNotCurrent:
      return "the game swaps it while another window is current";
    default:
      return "the driver refused the overlay's memory or commands";
  }
}

std::string Window::describe() const {
  const std::string size = fmt::format("{}x{}", side_of(shared().width), side_of(shared().height));
  if (!obstacle().empty()) return fmt::format("{}, without the overlay: {}", size, obstacle());
  return fmt::format("{}, with {}x{} of overlay in {} frames", size, shown_.width, shown_.height,
                     shared().frames.load());
}

void Window::show(Canvas& canvas, const Scene& scene, int64_t time_ns) {
  const int width = side_of(shared().width);
  const int height = side_of(shared().height);
  const Settings& settings = scene.settings;
  wire::OverlayPicture picture{
      .format = shared().format,
      .across = settings.across,
      .down = settings.down,
      .margin =
          static_cast<uint16_t>(std::lround(settings.margin * scale_for(settings, width, height)))};
  const bool has_content = !scene.panels.empty() || !scene.notice.empty();
  if (has_content && width > 0 && is_known(picture.format)) {
    const Image image = draw_picture(canvas, scene, width, height);
    const size_t room = wire::overlay_room(memory_.size());
    picture.width = static_cast<uint16_t>(std::min(image.width, width));
    picture.height = static_cast<uint16_t>(std::min<size_t>(
        std::min(image.height, height), room / (picture.width * picture.format.pixel_bytes())));
    store_pixels(
        image, picture,
        {memory_.data() + wire::overlay_offset(memory_.size(), generation_ + 1), picture.bytes()});
  }
  shared().pictures[++generation_ % 2] = shown_ = picture;
  shared().generation = generation_;
  shared().vouched_ns = time_ns;
}

void Window::take_cost(model::OverlayCost& cost) {
  constexpr uint64_t kMostAtOnce = uint64_t{1} << 36;
  const auto growth = [&](size_t index, uint64_t sum) {
    return static_cast<int64_t>(std::min(sum - std::exchange(taken_[index], sum), kMostAtOnce));
  };
  cost.frames += growth(0, shared().frames);
  cost.game_ns += growth(1, shared().cpu_ns);
  cost.gpu_frames += growth(2, shared().gpu_frames);
  cost.gpu_ns += growth(3, shared().gpu_ns);
}

}  // namespace framelens::overlay
