// The timestamps that the layer has added to one recording of a game's command buffer.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ingame/vulkan/block_pool.h"
#include "ingame/vulkan/functions.h"
#include "wire/gpu_records.h"

namespace framelens::vulkan {

// Every timestamp is taken when all earlier work has finished. Work that overlaps on the GPU is
// thus counted once, and the spans of a queue add up.
inline constexpr VkPipelineStageFlagBits kTimestampStage = VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;

// The start or the end of a span. The two are paired only when a batch is read, since they may be
// in different command buffers.
struct Mark {
  static constexpr uint32_t kNoSegment = UINT32_MAX;

  wire::GpuKind kind;
  bool is_start;
  uint32_t segment;  // kNoSegment if no query could be had.
  uint32_t index;    // Within the segment.
  uint32_t name_offset;
  uint32_t name_size;
};

// Changes only while the game records the command buffer. Batches in flight share it, so the game
// may reset or free the command buffer before the results are read.
//
// The command buffer resets its own queries, so it stays valid when it is submitted with no help
// from the layer. That makes every function that records a command illegal inside a render pass,
// and between the parts of a suspended one.
class Recording {
 public:
  Recording(VkCommandBuffer commands, bool simultaneous, const DeviceFunctions& next,
            BlockPool& pool)
      : commands_(commands), next_(next), pool_(pool), may_repeat_(simultaneous) {}

  void start_span(wire::GpuKind kind, std::string_view name);
  void end_span(wire::GpuKind kind);
  void suspend_pass() { ends_suspended_ = true; }

  // Whether running `secondary` next would overwrite timestamps of an earlier run of it.
  bool is_overwritten_by(const Recording& secondary) const;
  // Records what saves those timestamps.
  void save_from(const Recording& secondary);
  // Takes in the marks of a secondary command buffer that runs next.
  void append(std::shared_ptr<const Recording> secondary);

  // Whether running this writes to where the timestamps of `segment` are.
  bool writes_to(const Segment& segment) const;

  // Notes a submit to `queue`. Returns whether timestamps of this may still be written on another.
  bool moves_to(const void* queue) const;

  std::span<const Segment> segments() const { return segments_; }
  std::span<const Mark> marks() const { return marks_; }
  std::string_view name_of(const Mark& mark) const {
    return std::string_view(names_).substr(mark.name_offset, mark.name_size);
  }
  // Whether it, or a secondary in it, is for simultaneous use.
  bool may_repeat() const { return may_repeat_; }
  // Null if it leaves that as it found it.
  std::optional<bool> ends_suspended() const { return ends_suspended_; }

 private:
  void write_timestamp(Mark mark);

  VkCommandBuffer commands_;
  const DeviceFunctions& next_;
  BlockPool& pool_;
  bool may_repeat_;
  std::optional<bool> ends_suspended_;
  mutable std::atomic<const void*> last_queue_ = nullptr;

  std::vector<BlockLease> blocks_;
  std::vector<std::shared_ptr<const Recording>> secondaries_;
  const Block* open_block_ = nullptr;
  uint32_t used_queries_ = 0;

  std::vector<Segment> segments_;
  std::vector<Mark> marks_;
  std::string names_;
};

}  // namespace framelens::vulkan
