// Writes what the GPU libraries have in common to the sessions. Nothing here allocates or throws.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "ingame/gpu/text.h"
#include "wire/gpu_records.h"

namespace framelens::gpu {

// Describes a queue and its driver. Returns whether a session took both records. It is due before
// the queue's first work, and again whenever runtime::session_epoch() has changed.
bool announce_queue(const wire::GpuQueue& queue, std::string_view device,
                    const wire::GpuDriver& driver, std::string_view driver_key);

// Writes a GpuNote, unless the present sessions have heard it. `said_in_epoch` starts at 0, and
// belongs to this one sentence.
void say_once(std::atomic<uint64_t>& said_in_epoch, std::string_view sentence);

// The debug labels that are open, the outermost first. Those that no longer fit are left out.
class LabelPath {
 public:
  void push(std::string_view label);
  void pop();

  // Writes finished work that lies within these labels.
  void emit(const wire::GpuWork& work, std::string_view name);
  // The text that emit() would write. It stays valid until the next call of any function.
  std::string_view text_for(std::string_view name);

 private:
  static constexpr size_t kRoomForLabels = wire::kMaxTextBytes - 256;

  void append(std::string_view text);

  Text<wire::kMaxTextBytes> text_;
  size_t labels_size_ = 0;  // A name may follow them in `text_`.
  size_t left_out_ = 0;
};

// A zone around a call of the game's to the driver, named after the function.
class ApiZone {
 public:
  explicit ApiZone(std::string_view function);
  ApiZone(const ApiZone&) = delete;
  ApiZone& operator=(const ApiZone&) = delete;
  ~ApiZone();

 private:
  uint32_t token_ = 0;
};

}  // namespace framelens::gpu
