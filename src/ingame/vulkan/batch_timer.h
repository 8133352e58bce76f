// Times one batch, which is one VkSubmitInfo, by adding command buffers of the layer's own:
//
//   [start timestamp]  the game's buffers ...  [end timestamp, copy all timestamps, set a flag]
//
// The copy goes to mapped memory that only this batch uses. So every run of a re-submitted buffer
// has its own times, they are there when the game's fence or semaphore signals, and reading them
// takes no Vulkan call. Where a buffer runs twice in a batch, a further copy goes between the runs.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ingame/gpu/gpu_clock.h"
#include "ingame/vulkan/device.h"

namespace framelens::vulkan {

// One of the layer's command buffers, and the index of the game's buffer that it goes in front of.
struct Insertion {
  size_t position;
  VkCommandBuffer commands;
};

// Used again and again, by one thread at a time. Its command buffers are freed with their pool.
class BatchTimer {
 public:
  struct Submit {
    uint64_t id;
    uint32_t queue;
    std::string_view name;  // Must stay valid until the batch is reported.
    int64_t time_ns;
    std::optional<gpu::Calibration> calibration;
  };

  BatchTimer(Device& device, VkCommandPool pool) : device_(device), pool_(pool) {}

  // `recordings` has an entry for each of the game's buffers, null for one without timestamps.
  // Returns what to add to the batch, in order, or nothing if memory ran out.
  std::span<const Insertion> prepare(const Submit& submit,
                                     std::span<const std::shared_ptr<Recording>> recordings);

  bool is_finished() const;

  // Writes the spans of a finished batch, its own last.
  void report(gpu::GpuClock& clock) const;

  // Lets go of the batch, which the GPU must be done with.
  void clear();

 private:
  // Where the timestamps of a segment go.
  struct Copy {
    Segment source;
    const Block* target;
    uint32_t first;
  };
  // One of the game's buffers. Its segments have the copies from `first_copy` on.
  struct Run {
    std::shared_ptr<const Recording> recording;
    size_t first_copy;
  };
  // A place between two of the game's buffers where no render pass is suspended.
  struct Gap {
    size_t position;
    size_t copies_before;
  };

  bool record_start();
  bool save_from(const Recording& recording, const Gap& gap);
  void add_run(const std::shared_ptr<Recording>& recording);
  bool record_end(size_t position);

  VkCommandBuffer begin_buffer(size_t position, VkCommandBufferUsageFlags usage);
  void record_copies(VkCommandBuffer commands, size_t end);
  std::optional<int64_t> time_of(const Run& run, const Mark& mark,
                                 const gpu::Placement& placement) const;
  void emit(wire::GpuKind kind, int64_t start_ns, int64_t end_ns, std::string_view name) const;

  Device& device_;
  VkCommandPool pool_;
  BlockLease own_block_;
  std::vector<VkCommandBuffer> buffers_;
  bool start_is_recorded_ = false;

  Submit submit_{};
  std::vector<Insertion> insertions_;
  std::vector<Run> runs_;
  std::vector<Copy> copies_;
  size_t recorded_copies_ = 0;
  std::vector<BlockLease> extra_blocks_;
  uint32_t used_values_ = 0;  // In the last of `extra_blocks_`, or else in `own_block_`.
};

}  // namespace framelens::vulkan
