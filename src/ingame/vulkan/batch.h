// A batch that has been submitted, and where its results will be. Nothing here calls Vulkan.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ingame/gpu/gpu_clock.h"
#include "ingame/vulkan/recording.h"

namespace framelens::vulkan {

// Begun with vkQueueBeginDebugUtilsLabelEXT.
struct QueueLabel {
  uint64_t number;  // Larger than that of any begun earlier on the queue.
  std::string name;
};
using QueueLabels = std::shared_ptr<const std::vector<QueueLabel>>;

struct Submit {
  uint64_t id;
  int64_t time_ns;
  std::optional<gpu::Calibration> calibration;
  QueueLabels labels;  // May be null.
};

struct Batch {
  // Of `own_values`.
  static constexpr uint32_t kStart = 0;
  static constexpr uint32_t kEnd = 1;
  static constexpr uint32_t kFinishedFlag = 2;
  static constexpr uint32_t kOwnValues = 3;

  // One of the game's buffers. Its segments have the results from `first_result` on.
  struct Run {
    const Recording* recording;  // Null if it is not timed.
    size_t first_result;
  };

  bool is_finished() const {
    return std::atomic_ref(own_values[kFinishedFlag]).load(std::memory_order_acquire) != 0;
  }

  // The values of a query. Null if there is none, or they were lost.
  const uint64_t* values_of(const Run& run, Slot slot) const {
    const uint64_t* values = slot ? results[run.first_result + slot.segment] : nullptr;
    if (values == nullptr) return nullptr;
    const QueryType type = run.recording->segments()[slot.segment].type;
    return values + size_t{slot.index} * values_per_query(type);
  }

  Submit submit;
  uint64_t* own_values;
  std::vector<Run> runs;
  std::vector<const uint64_t*> results;
};

}  // namespace framelens::vulkan
