// What the game's windows show, and what the user's actions do to that.
#pragma once

#include <set>

#include "capture/batch.h"
#include "overlay/frame_history.h"
#include "overlay/hotkeys.h"
#include "overlay/overlay.h"
#include "overlay/window.h"

namespace framelens::overlay {

// For one thread.
class Display {
 public:
  Display(Settings settings, RemoteControl control, const Services& services, FrameHistory& history,
          capture::Writer& writer);
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display();

  void add_window(Window window);
  void on_memory_full() { is_memory_full_ = true; }
  void on_saved(const Result<std::string>& path, int64_t end_ns);

  // Until the next picture is due, the user acts, or `wake_fd` is readable.
  void wait(int wake_fd);
  // Takes the user's actions, and draws if that is due.
  void step(const std::function<Findings()>& read_findings);
  // `recorder_ns` is all the CPU time that the overlay's threads have taken. Writes the costs since
  // the last time to the capture, once a second or if `is_last`.
  void account(int64_t recorder_ns, bool is_last = false);

 private:
  void listen_for_keys(const std::string& display);
  void act(Action action, std::string_view means);
  void take_keys();
  void drop_windows();
  void read(const std::function<Findings()>& read_findings, int64_t time_ns);
  void draw(int64_t time_ns);
  std::string notice() const;
  std::string status() const;

  Settings settings_;
  RemoteControl control_;
  const Services& services_;
  FrameHistory& history_;
  capture::Batch batch_;
  Canvas canvas_{settings_.font};
  std::vector<Window> windows_;
  std::optional<HotkeyListener> keys_;
  bool has_had_window_ = false;
  std::set<std::string_view> said_;

  Mode mode_ = settings_.mode;
  bool is_frozen_ = false;
  bool is_memory_full_ = false;
  int main_pid_ = 0;
  Readout readout_;
  std::map<int, Readout> others_;  // Of the other processes with a window, only the frames' times.
  int64_t next_picture_ns_ = 0;
  std::string notice_;
  int64_t notice_until_ns_ = 0;
  std::vector<std::pair<int64_t, Caller>> savers_;  // With when each asked.

  model::OverlayCost cost_;  // Since its `time_ns`.
  int64_t recorder_ns_ = 0;
  std::optional<analysis::OverlayTotal> recent_cost_;
};

}  // namespace framelens::overlay
