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

  // A query's value at `index`, summed over `views`, of which a driver may give one the whole
  // count. Nothing if there is no query, or its results were lost.
  std::optional<uint64_t> value_of(const Run& run, Slot slot, size_t index = 0,
                                   size_t views = 1) const {
    const uint64_t* values = slot ? results[run.first_result + slot.segment] : nullptr;
    if (values == nullptr) return std::nullopt;
    const Segment& segment = run.recording->segments()[slot.segment];
    const size_t stride = segment.stride();
    values += slot.index * stride;
    if (!segment.may_be_missing) return values[index];
    if (values[stride - 1] == 0) return std::nullopt;
    uint64_t sum = 0;
    for (size_t view = 0; view < views; ++view, values += stride) {
      if (values[stride - 1] != 0) sum += values[index];
    }
    return sum;
  }

  Submit submit;
  uint64_t* own_values;
  std::vector<Run> runs;
  std::vector<const uint64_t*> results;
};

}  // namespace framelens::vulkan
