// Connects the overlay to a recording: the game's windows, the latest records, and saves.
#pragma once

#include <mutex>

#include "overlay/overlay.h"
#include "record/flight_recorder.h"
#include "record/game_process.h"
#include "record/session_socket.h"

namespace framelens::record {

struct OverlaySockets {
  static Result<OverlaySockets> prepare(Environment& environment);

  SessionSocket windows;
  overlay::RemoteControl control;
};

// For the thread that drains the rings.
class OverlayHost {
 public:
  // `settle` runs on another thread, and brings all that has happened to the flight recorder.
  OverlayHost(OverlaySockets sockets, const overlay::Settings& settings, FlightRecorder& flight,
              std::function<void()> settle, capture::Writer& writer, StatusLine& status);
  OverlayHost(const OverlayHost&) = delete;
  OverlayHost& operator=(const OverlayHost&) = delete;
  ~OverlayHost();

  overlay::Overlay& overlay() { return *overlay_; }
  int fd() const { return windows_.fd(); }

  // Takes new windows, and passes on what the overlay asks for.
  void step();

 private:
  SessionSocket windows_;
  FlightRecorder& flight_;
  StatusLine& status_;
  bool was_full_ = false;
  std::mutex mutex_;  // Guards the next two.
  std::vector<std::string> messages_;
  std::optional<std::pair<int64_t, std::string>> save_;  // When it was asked for, and how.
  std::optional<overlay::Overlay> overlay_;
};

}  // namespace framelens::record
