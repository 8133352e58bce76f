// The overlay of one recording. One thread draws it and takes the user's actions, and another, at
// low priority, analyses the latest frames.
#pragma once

#include <memory>
#include <string>
#include <tuple>

#include "base/file.h"
#include "capture/vocabulary.h"
#include "capture/writer.h"
#include "overlay/remote.h"
#include "overlay/services.h"
#include "overlay/settings.h"

namespace framelens::overlay {

// For the thread that drains the rings. Nothing but the destructor waits.
class Overlay {
 public:
  using Series = std::tuple<uint32_t, capture::FrameOrigin, uint32_t>;

  // Its costs go to `writer`.
  Overlay(Settings settings, RemoteControl control, Services services, capture::Writer& writer);
  ~Overlay();

  // Takes the memory of wire/overlay.h. The process has `inner_pid` in its own PID namespace.
  void add_window(int pid, int inner_pid, Mapping memory);
  void on_frame(const Series& series, int64_t end_ns, int64_t duration_ns);
  // All records up to this time have left the rings for the writer.
  void on_flush(int64_t time_ns);
  // The latest records are kept no longer, so only the frames' times can be shown from now on.
  void on_memory_full();
  // A save that reaches up to `end_ns` is over.
  void on_saved(const Result<std::string>& path, int64_t end_ns);

 private:
  class Threads;
  std::unique_ptr<Threads> threads_;
};

}  // namespace framelens::overlay
