#include "record/overlay_host.h"

#include <unistd.h>

#include "base/clock.h"
#include "record/client.h"
#include "wire/overlay.h"

namespace framelens::record {

Result<OverlaySockets> OverlaySockets::prepare(Environment& environment) {
  auto windows = SessionSocket::open(false, false, size_t{1} << 20);
  if (!windows) return windows.error();
  auto control = overlay::RemoteControl::open();
  if (!control) return control.error();
  environment[wire::kOverlayVariable] = fmt::format("{:x}", windows->key().value);
  return OverlaySockets{std::move(*windows), std::move(*control)};
}

OverlayHost::OverlayHost(OverlaySockets sockets, const overlay::Settings& settings,
                         FlightRecorder& flight, std::function<void()> settle,
                         capture::Writer& writer, StatusLine& status)
    : windows_(std::move(sockets.windows)), flight_(flight), status_(status) {
  overlay::Services services{
      .recent =
          [this, settle = std::move(settle)](int64_t from_ns, auto types) {
            settle();
            return flight_.recent(from_ns, types);
          },
      .new_stacks = [this] { return flight_.new_stacks(); },
      .save =
          [this](std::string reason) {
            const std::lock_guard lock(mutex_);
            save_.emplace(now_ns(), std::move(reason));
          },
      .hold = [this](std::optional<int64_t> time_ns) { flight_.hold(time_ns); },
      .say =
          [this](std::string message) {
            const std::lock_guard lock(mutex_);
            messages_.push_back(std::move(message));
          }};
  overlay_.emplace(settings, std::move(sockets.control), std::move(services), writer);
}

OverlayHost::~OverlayHost() {
  overlay_.reset();
  for (const std::string& message : messages_) status_.say(message);
}

void OverlayHost::step() {
  for (const Announcement& announcement : windows_.receive(getpid())) {
    auto memory = GameMemory::map(announcement.control.get());
    if (memory && announcement.message.kind == wire::MessageKind::kOverlayWindow)
      overlay_->add_window(announcement.pid, announcement.message.pid, std::move(memory->mapping));
  }
  if (flight_.is_full() && !std::exchange(was_full_, true)) {
    status_.say_unless_blocked(
        fmt::format("the overlay can explain and save no more, since {}", kFullMemory));
    overlay_->on_memory_full();
  }
  const std::lock_guard lock(mutex_);
  for (const std::string& message : std::exchange(messages_, {}))
    status_.say_unless_blocked(message);
  if (auto save = std::exchange(save_, std::nullopt))
    flight_.on_request(save->first, std::move(save->second));
}

}  // namespace framelens::record
