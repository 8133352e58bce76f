// One of the game's queues, and the batches that are being timed on it.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ingame/vulkan/batch_reader.h"
#include "ingame/vulkan/batch_timer.h"
#include "ingame/vulkan/calibrator.h"
#include "ingame/vulkan/device.h"

namespace framelens::vulkan {

// A timer's results are read as soon as its flag is set. Its command buffers, though, may be used
// again only after a fence has signalled, so every few batches are followed by one of the layer's.
// Nothing but shut_down() waits for the GPU.
class Queue {
 public:
  struct Address {
    uint32_t family;
    uint32_t index;
    VkDeviceQueueCreateFlags flags;
    bool operator==(const Address&) const = default;
  };

  // The layer's part in one vkQueueSubmit call: add the batches, make the call, then finish().
  class Submission {
   public:
    Submission(Queue& queue, VkQueue handle);

    // Tells the sessions of a batch. Returns what to add to it, if anything.
    std::span<const Insertion> add_batch(std::span<const BatchEntry> entries,
                                         std::optional<Note> obstacle);
    // Forgets the batches so far, which then go to the driver unchanged.
    void abandon();
    // The fence to submit with: one of the layer's, if it is due and the game has none.
    VkFence choose_fence(VkFence games);
    void finish(VkResult result);

   private:
    std::optional<Submit> announce(std::optional<Note> obstacle);

    Queue& queue_;
    std::lock_guard<std::mutex> lock_;
    size_t first_;  // This call's timers are those of `timers_` from here on.
    VkFence fence_ = VK_NULL_HANDLE;
  };

  Queue(Device& device, Address address);

  const Address& address() const { return address_; }

  // Makes what the layer needs to add command buffers. Returns false if memory ran out.
  bool set_up();

  void begin_label(std::string_view name);
  void end_label();

  // Reports the batches that have finished, and returns whether others remain. Any thread may call
  // it at any time: it makes no Vulkan call. It gives up if another thread keeps the results locked
  // for a second, which a thread that exits from a signal handler may do to itself.
  bool collect();

  // Reports what remains and destroys the Vulkan objects. Returns false, and leaves them, if the
  // GPU is still using them after a short wait.
  bool shut_down();

 private:
  // When `fence` has signalled, so many more timers are free.
  struct Checkpoint {
    VkFence fence;
    size_t timers;
  };

  void announce();
  std::unique_ptr<BatchTimer> take_timer();
  void recycle();
  VkFence take_fence();
  void add_checkpoint(VkFence submitted);
  void submit_checkpoint();

  Device& device_;
  const Address address_;
  const uint32_t id_;

  // Held during a submit. Guards the members down to the next mutex.
  std::mutex submit_mutex_;
  VkQueue handle_ = VK_NULL_HANDLE;
  uint64_t announced_epoch_ = 0;
  Calibrator calibrator_;
  QueueLabels labels_;
  uint64_t labels_begun_ = 0;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  std::deque<std::unique_ptr<BatchTimer>> timers_;  // In use, oldest first.
  std::vector<std::unique_ptr<BatchTimer>> free_timers_;
  std::deque<Checkpoint> checkpoints_;
  size_t unfenced_timers_ = 0;
  std::vector<VkFence> fences_;  // All that were made.
  std::vector<VkFence> free_fences_;

  // Never held during a Vulkan call.
  std::timed_mutex results_mutex_;
  std::deque<const Batch*> unread_;
  BatchReader reader_;
};

}  // namespace framelens::vulkan
