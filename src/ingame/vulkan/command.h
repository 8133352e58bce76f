#pragma once

#include <atomic>
#include <cstdint>

#include "ingame/vulkan/device.h"
#include "ingame/vulkan/hooks.h"

namespace framelens::vulkan {

// One command of the game's, and the buffer that it goes into.
class Command {
 public:
  explicit Command(VkCommandBuffer handle) : Command(find(handle)) {}

  // Call it when buffers have been freed, or a device destroyed.
  static void forget_buffers() { generation.fetch_add(1, std::memory_order_relaxed); }

  // Null if the layer has nothing to do with the buffer.
  Recording* recording() const { return buffer_ != nullptr ? buffer_->recording.get() : nullptr; }

  // Calls `work` with the buffer's Probes, if it is being timed. Should that fail, the marks no
  // longer match the commands, and the buffer goes untimed.
  template <typename Work>
  void if_timed(const Work& work) const {
    if (buffer_ == nullptr || !buffer_->probes) return;
    Probes& probes = *buffer_->probes;
    if (!guarded([&] { work(probes); })) give_up();
  }

  void give_up() const {
    if (buffer_->probes) guarded([&] { buffer_->probes->stop_counting(); });
    buffer_->probes.reset();
    buffer_->why_untimed = Note::kOutOfMemory;
  }

  // Makes the game's `call`, as a span whose name `make_name` makes from the Probes. Tile shading
  // allows a dispatch inside a pass, where it counts as part of the pass. `groups` is null for work
  // that runs no compute shader of the game's.
  template <typename MakeName, typename Call>
  void time(wire::GpuKind kind, const Groups* groups, const MakeName& make_name,
            const Call& call) const {
    if_timed([&](Probes& probes) {
      if (probes.in_pass()) return;
      probes.begin_work(kind, make_name(probes));
      if (groups != nullptr) probes.count_invocations(*groups);
    });
    call();
    if_timed([&](Probes& probes) {
      if (!probes.in_pass()) probes.end_work(kind);
    });
  }

  Device& device;

 private:
  struct Found {
    VkCommandBuffer handle;
    uint64_t generation;
    Device* device;
    CommandBuffer* buffer;
  };

  explicit Command(const Found& found) : device(*found.device), buffer_(found.buffer) {}

  // A thread records many commands into one buffer, and a draw is too cheap for a locked look-up.
  static const Found& find(VkCommandBuffer handle) {
    static constinit thread_local Found last{};
    Found& found = last;
    const uint64_t now = generation.load(std::memory_order_relaxed);
    if (found.handle != handle || found.generation != now) [[unlikely]] {
      Device& owner = device_of(handle);
      found = {handle, now, &owner, owner.command_buffers.find(handle)};
    }
    return found;
  }

  static inline constinit std::atomic<uint64_t> generation = 0;

  CommandBuffer* buffer_;
};

}  // namespace framelens::vulkan
