// Times one batch, which is one VkSubmitInfo, by adding command buffers of the layer's own:
//
//   [reset queries, start timestamp]  the game's buffers ...  [end timestamp, copy all, set a flag]
//
// The copy goes to mapped memory that only this batch uses. So every run of a re-submitted buffer
// has its own results, they are there when the game's fence or semaphore signals, and reading them
// takes no Vulkan call. Where a buffer runs twice in a batch, a further copy goes between the runs.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ingame/vulkan/batch.h"
#include "ingame/vulkan/device.h"

namespace framelens::vulkan {

// One of the layer's command buffers, and the index of the game's buffer that it goes in front of.
struct Insertion {
  size_t position;
  VkCommandBuffer commands;
};

// One of the game's buffers in a batch.
struct BatchEntry {
  std::shared_ptr<const Recording> recording;  // Null if it has no queries.
  bool timed;
};

// Used again and again, by one thread at a time. Its command buffers are freed with their pool.
class BatchTimer {
 public:
  BatchTimer(Device& device, VkCommandPool pool) : device_(device), pool_(pool) {}

  // Returns what to add to the batch, in order, or nothing if memory ran out. Without a `submit`,
  // or without the memory to time it, that is only the resets that the game's buffers depend on.
  std::span<const Insertion> prepare(std::optional<Submit> submit,
                                     std::span<const BatchEntry> entries);

  // Null unless the batch is being timed.
  const Batch* batch() const { return timed_ ? &batch_ : nullptr; }

  // Lets go of the batch, which the GPU must be done with.
  void clear();

 private:
  // Where the results of a segment go.
  struct Copy {
    Segment source;
    const ValueBlock* target;
    uint32_t first;
  };
  // A place between two of the game's buffers where no render pass is suspended.
  struct Gap {
    size_t position;
    size_t copies_before;
  };

  bool take_own_blocks();
  bool record_start(std::span<const BatchEntry> entries);
  bool prepare_repeat(const Recording& recording, const Gap& gap);
  void add_run(const BatchEntry& entry);
  bool record_end(size_t position);

  VkCommandBuffer begin_buffer(size_t position);
  void record_resets(VkCommandBuffer commands, const Recording& recording) const;
  void record_copies(VkCommandBuffer commands, size_t end);

  Device& device_;
  VkCommandPool pool_;
  QueryLease own_queries_;
  ValueLease own_values_;
  std::vector<VkCommandBuffer> buffers_;

  bool timed_ = false;
  Batch batch_{};
  std::vector<std::shared_ptr<const Recording>> recordings_;
  std::vector<Insertion> insertions_;
  std::vector<Copy> copies_;  // They parallel the batch's results.
  size_t recorded_copies_ = 0;
  std::vector<ValueLease> extra_values_;
  uint32_t used_values_ = 0;  // In the last of `extra_values_`, or else in `own_values_`.
};

}  // namespace framelens::vulkan
