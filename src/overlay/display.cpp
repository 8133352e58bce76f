#include "overlay/display.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "capture/rows.h"

namespace framelens::overlay {
namespace {

constexpr size_t kMostWindows = 16;
// The first frame after a longer pause has no overlay.
constexpr int64_t kIdleWindowNs = 30 * kSecond;
constexpr int64_t kNoticeNs = 4 * kSecond;
constexpr int64_t kSavingNoticeNs = 60 * kSecond;

// Beside the display that we were given, only one on this machine: the name is the game's.
bool may_listen_on(const std::string& display) {
  const char* ours = std::getenv("DISPLAY");
  return display.starts_with(':') || (ours != nullptr && display == ours);
}

}  // namespace

Display::Display(Settings settings, RemoteControl control, const Services& services,
                 FrameHistory& history, capture::Writer& writer)
    : settings_(std::move(settings)),
      control_(std::move(control)),
      services_(services),
      history_(history),
      batch_(writer),
      cost_{.time_ns = now_ns()} {}

Display::~Display() {
  if (has_had_window_) return;
  services_.say(
      "the overlay was never shown, since no window presented through Vulkan or OpenGL. A 32-bit "
      "game, or one in a container without framelens, cannot be reached: see 'framelens doctor'");
}

void Display::listen_for_keys(const std::string& display) {
  const std::vector<Hotkey> hotkeys{settings_.cycle_key, settings_.freeze_key, settings_.save_key};
  if (std::ranges::count(hotkeys, Hotkey{}) == std::ssize(hotkeys)) return;
  auto listener = HotkeyListener::open(may_listen_on(display) ? display : "", hotkeys);
  if (listener) {
    keys_ = std::move(*listener);
  } else if (said_.insert("keys").second) {
    services_.say(
        fmt::format("the overlay has no hotkeys, since {}. Use 'framelens overlay cycle', "
                    "'freeze' and 'save' instead",
                    listener.error().message));
  }
}

void Display::add_window(Window window) {
  has_had_window_ = true;
  if (!keys_ || keys_->fd() < 0) listen_for_keys(window.x_display());
  windows_.push_back(std::move(window));
  next_picture_ns_ = 0;
}

// Those that are closed, and the stalest if there are too many.
void Display::drop_windows() {
  for (Window& window : windows_) {
    window.take_cost(cost_);
    const std::string_view obstacle = window.obstacle();
    if (!obstacle.empty() && said_.insert(obstacle).second)
      services_.say(fmt::format("a window has no overlay, since {}", obstacle));
  }
  std::erase_if(windows_, [](const Window& window) { return window.is_closed(); });
  while (windows_.size() > kMostWindows)
    windows_.erase(std::ranges::min_element(windows_, {}, &Window::presented_ns));
}

void Display::on_saved(const Result<std::string>& path, int64_t end_ns) {
  notice_ = path ? "Saved " + printable(file_name_of(*path)) : "Not saved: " + path.error().message;
  notice_until_ns_ = now_ns() + kNoticeNs;
  next_picture_ns_ = 0;
  std::erase_if(savers_, [&](const auto& saver) {
    if (saver.first <= end_ns) saver.second.answer(path);
    return saver.first <= end_ns;
  });
}

void Display::wait(int wake_fd) {
  std::vector<pollfd> waits{{wake_fd, POLLIN, 0}, {keys_ ? keys_->fd() : -1, POLLIN, 0}};
  control_.add_waits(waits);
  const timespec timeout = to_timespec(std::max<int64_t>(next_picture_ns_ - now_ns(), 0));
  ppoll(waits.data(), waits.size(), &timeout, nullptr);
}

void Display::act(Action action, std::string_view means) {
  if (action <= Action::kHidden) mode_ = static_cast<Mode>(action);
  if (action == Action::kCycle)
    mode_ = static_cast<Mode>((static_cast<size_t>(mode_) + 1) % kModeNames.size());
  if (action == (is_frozen_ ? Action::kResume : Action::kFreeze)) {
    is_frozen_ = !is_frozen_;
    services_.hold(is_frozen_ ? std::optional(readout_.time_ns) : std::nullopt);
  }
  if (action == Action::kSave) {
    services_.save(std::string(means));
    notice_ = "Saving…";
    notice_until_ns_ = now_ns() + kSavingNoticeNs;
  }
  if (action != Action::kStatus) next_picture_ns_ = 0;
}

std::string Display::notice() const {
  if (now_ns() < notice_until_ns_) return notice_;
  if (mode_ == Mode::kHidden) return "";
  if (is_frozen_) return "Frozen";
  return is_memory_full_ ? "Only frame times: raise --max-size" : "";
}

std::string Display::status() const {
  std::string text = fmt::format("mode\t{}{}\n", kModeNames[static_cast<size_t>(mode_)],
                                 is_frozen_ ? ", frozen" : "");
  for (const Window& window : windows_) text += fmt::format("window\t{}\n", window.describe());
  return text + spell_out(readout_, settings_.panels_in(Mode::kFull));
}

// An editor or a debugger beside the game may have the same keys.
void Display::take_keys() {
  if (!keys_) return;
  for (const size_t key : keys_->take_presses()) {
    const std::optional<int> owner = keys_->focused_process();
    const bool is_the_games = !owner || is_descendant(*owner, getpid()) ||
                              std::ranges::count(windows_, *owner, &Window::inner_pid) != 0;
    const std::array actions{Action::kCycle, is_frozen_ ? Action::kResume : Action::kFreeze,
                             Action::kSave};
    if (is_the_games) act(actions[key], "the overlay's hotkey");
  }
}

// The game is the process with the largest window, rather than a launcher that draws faster.
void Display::read(const std::function<Findings()>& read_findings, int64_t time_ns) {
  const auto largest = std::ranges::max_element(windows_, {}, [&](const Window& window) {
    return std::pair(window.presented_ns() > time_ns - kIdleWindowNs, window.area());
  });
  if (largest != windows_.end()) history_.follow(main_pid_ = largest->pid());
  readout_ = {time_ns, history_.pace(main_pid_), read_findings(), recent_cost_};
  others_.clear();
  for (const Window& window : windows_) {
    if (window.pid() != main_pid_) others_[window.pid()] = {time_ns, history_.pace(window.pid())};
  }
}

void Display::draw(int64_t time_ns) {
  const std::vector<Panel> panels = settings_.panels_in(mode_);
  std::vector<Panel> times_only = panels;
  std::erase_if(times_only, [](Panel panel) { return panel > Panel::kGraph; });
  for (Window& window : windows_) {
    if (window.presented_ns() <= time_ns - kIdleWindowNs) continue;
    const auto other = others_.find(window.pid());
    const bool is_main = other == others_.end();
    window.show(canvas_,
                {is_main ? readout_ : other->second, settings_, is_main ? panels : times_only,
                 mode_ == Mode::kFull, notice()},
                time_ns);
  }
}

// A caller is answered once the windows have been given what it asked for.
void Display::step(const std::function<Findings()>& read_findings) {
  take_keys();
  const int64_t time_ns = now_ns();
  std::vector<Caller> callers = control_.receive();
  for (const Caller& caller : callers) act(caller.action, "framelens overlay save");
  if (time_ns >= next_picture_ns_) {
    next_picture_ns_ = time_ns + kSecond / settings_.rate_hz;
    drop_windows();
    if (!is_frozen_) read(read_findings, time_ns);
    draw(time_ns);
  }
  for (Caller& caller : callers) {
    if (caller.action == Action::kSave) {
      savers_.emplace_back(time_ns, std::move(caller));
    } else {
      caller.answer(caller.action == Action::kStatus ? status() : "");
    }
  }
}

void Display::account(int64_t recorder_ns, bool is_last) {
  const int64_t time_ns = now_ns();
  if (!is_last && time_ns - cost_.time_ns < kSecond) return;
  drop_windows();
  cost_.duration_ns = time_ns - cost_.time_ns;
  cost_.recorder_ns = recorder_ns - std::exchange(recorder_ns_, recorder_ns);
  const auto wide = [](int64_t value) { return static_cast<uint64_t>(value); };
  batch_.add(capture::OverlayCostRow{time_ns, wide(cost_.duration_ns), wide(cost_.frames),
                                     wide(cost_.game_ns), wide(cost_.gpu_frames),
                                     wide(cost_.gpu_ns), wide(cost_.recorder_ns)});
  batch_.flush();
  recent_cost_.emplace().add(std::exchange(cost_, {.time_ns = time_ns}));
}

}  // namespace framelens::overlay
