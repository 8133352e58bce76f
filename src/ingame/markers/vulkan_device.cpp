// Markers in Vulkan command buffers. The GPU copies every result to mapped memory, since
// vkGetQueryPoolResults blocks on some drivers even when it is told not to wait.
//
// The GPU is told to wait only for a query that the same command buffer has just ended. A game that
// drops or reorders its buffers thus gets milestones without times, and never a hung queue.
#include <algorithm>
#include <cstring>

#include "ingame/markers/vulkan_objects.h"

namespace framelens::markers {
namespace {

// The buffer is an array of these: the progress, then for each slot its tokens, the results of its
// markers and those of its brackets.
struct Cell {
  uint64_t value;
  uint64_t available;
};

// What the GPU writes to show that it has reached a part of frame `index`.
uint32_t token_of(uint64_t index) { return static_cast<uint32_t>(index + 1); }

template <typename Word>
Word load(const Word& word) {
  return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
}

class VulkanDevice final : public Device {
 public:
  Problem open(const FramelensVulkanQueue& queue, const Settings& settings) {
    queries_ = settings.queries_per_frame();
    return vk_.create(queue, settings, queries_ * settings.max_frames,
                      tokens_cell(settings.max_frames) * sizeof(Cell), description_);
  }

  void begin_frame(Commands commands, const Frame& frame) override {
    if (description_.polled) std::memset(&cell(marker_cell(frame, 0)), 0, queries_ * sizeof(Cell));
    vk_.CmdResetQueryPool(commands, vk_.markers, query_of(frame, 0), queries_ - 1);
    if (vk_.pixels) vk_.CmdResetQueryPool(commands, vk_.pixels, query_of(frame, 0), queries_);
    write_token(commands, begun_word(frame), frame.index);
  }

  Problem place(Commands commands, const Frame& frame, Marker& marker) override {
    const bool outside = marker.views == 0;
    // No copy is allowed in a pass, so the CPU could not see a query finish there.
    marker.placed = outside || !description_.polled;
    if (!marker.placed) return Problem::kNone;
    issue(commands, frame, marker);
    if (description_.polled) copy_when_passed(commands, frame, marker);
    if (outside && description_.isolated) barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    return Problem::kNone;
  }

  Problem begin_pixels(Commands commands, const Frame& frame, const Marker& marker) override {
    if (!vk_.pixels) return vk_.why_no_pixels;
    vk_.CmdBeginQuery(commands, vk_.pixels, query_of(frame, marker.query),
                      VK_QUERY_CONTROL_PRECISE_BIT);
    return Problem::kNone;
  }

  Problem end_pixels(Commands commands, const Frame& frame, Marker& marker) override {
    vk_.CmdEndQuery(commands, vk_.pixels, query_of(frame, marker.query));
    return Problem::kNone;
  }

  // Once the closing marker has finished, so have the queries before it.
  void end_frame(Commands commands, const Frame& frame) override {
    Marker& closing = frame.markers().back();
    closing.placed = true;
    vk_.CmdResetQueryPool(commands, vk_.markers, query_of(frame, closing.query), 1);
    issue(commands, frame, closing);
    copy_when_passed(commands, frame, closing);
    if (!description_.polled) {
      copy(commands, vk_.markers, query_of(frame, 0), frame.next_query, marker_cell(frame, 0));
    }
    if (std::ranges::any_of(frame.markers(), [](const Marker& it) { return it.samples != 0; })) {
      copy(commands, vk_.pixels, query_of(frame, 0), frame.next_query, pixel_cell(frame, 0));
    }
    write_token(commands, begun_word(frame) + 1, frame.index);
    skip_frame(commands, frame.index);
  }

  // Progress past a frame frees the slots of all before it, also of those never submitted.
  void skip_frame(Commands commands, uint64_t index) override {
    barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT);
    write_token(commands, kProgressWord, index);
    barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT);
  }

  bool has_passed(const Frame& frame, const Marker& marker) override {
    return load(cell(marker_cell(frame, marker.query)).available) != 0;
  }

  bool is_over(const Frame& frame) override {
    return static_cast<int32_t>(token_at(kProgressWord) - token_of(frame.index)) >= 0;
  }

  bool read(const Frame& frame) override {
    const uint32_t token = token_of(frame.index);
    if (token_at(begun_word(frame)) != token || token_at(begun_word(frame) + 1) != token) {
      return false;
    }
    for (Marker& marker : frame.markers()) {
      const Cell& time = cell(marker_cell(frame, marker.query));
      if (!description_.polled && time.available != 0) marker.ticks = time.value;
      if (marker.samples != 0) marker.samples_passed = samples_passed(frame, marker);
    }
    return true;
  }

  std::optional<uint64_t> read_clock() override {
    const VkCalibratedTimestampInfoEXT domain{VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                              nullptr, VK_TIME_DOMAIN_DEVICE_EXT};
    uint64_t ticks = 0;
    uint64_t deviation_ns = 0;
    if (!description_.calibrated ||
        vk_.GetCalibratedTimestamps(vk_.device, 1, &domain, &ticks, &deviation_ns) != VK_SUCCESS) {
      return std::nullopt;
    }
    return ticks;
  }

 private:
  static constexpr size_t kProgressWord = 0;

  uint32_t query_of(const Frame& frame, uint32_t query) const {
    return frame.slot * queries_ + query;
  }
  size_t tokens_cell(uint32_t slot) const { return 1 + slot * (1 + 2 * size_t{queries_}); }
  size_t marker_cell(const Frame& frame, uint32_t query) const {
    return tokens_cell(frame.slot) + 1 + query;
  }
  size_t pixel_cell(const Frame& frame, uint32_t query) const {
    return marker_cell(frame, queries_ + query);
  }
  // The next word shows that the frame has ended.
  size_t begun_word(const Frame& frame) const {
    return tokens_cell(frame.slot) * sizeof(Cell) / sizeof(uint32_t);
  }
  Cell& cell(size_t index) const { return static_cast<Cell*>(vk_.mapped)[index]; }
  uint32_t token_at(size_t word) const { return load(static_cast<uint32_t*>(vk_.mapped)[word]); }

  // A driver may spread a multiview count over the views' queries, or put it all in the first.
  std::optional<uint64_t> samples_passed(const Frame& frame, const Marker& marker) const {
    const std::span views(&cell(pixel_cell(frame, marker.query)), std::max(marker.views, 1U));
    if (views[0].available == 0) return std::nullopt;
    uint64_t sum = 0;
    for (const Cell& view : views) sum += view.available != 0 ? view.value : 0;
    return sum;
  }

  void issue(Commands commands, const Frame& frame, const Marker& marker) const {
    const uint32_t query = query_of(frame, marker.query);
    if (description_.polled) {
      vk_.CmdBeginQuery(commands, vk_.markers, query, 0);
      vk_.CmdEndQuery(commands, vk_.markers, query);
    } else {
      vk_.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, vk_.markers, query);
    }
  }

  // An occlusion query follows only draws. The barrier holds its copy behind other work too.
  void copy_when_passed(Commands commands, const Frame& frame, const Marker& marker) const {
    if (description_.polled) barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT);
    copy(commands, vk_.markers, query_of(frame, marker.query), 1, marker_cell(frame, marker.query),
         VK_QUERY_RESULT_WAIT_BIT);
  }

  void copy(Commands commands, VkQueryPool pool, uint32_t first, uint32_t count, size_t to_cell,
            VkQueryResultFlags flags = 0) const {
    vk_.CmdCopyQueryPoolResults(
        commands, pool, first, count, vk_.buffer, to_cell * sizeof(Cell), sizeof(Cell),
        flags | VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
  }

  void write_token(Commands commands, size_t word, uint64_t index) const {
    vk_.CmdFillBuffer(commands, vk_.buffer, word * sizeof(uint32_t), sizeof(uint32_t),
                      token_of(index));
  }

  // Holds `stages` back until all earlier work has finished, and shows our copies to the CPU.
  void barrier(Commands commands, VkPipelineStageFlags stages) const {
    const VkMemoryBarrier copies{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                 VK_ACCESS_TRANSFER_WRITE_BIT,
                                 VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vk_.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                           stages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &copies, 0, nullptr, 0,
                           nullptr);
  }

  VulkanObjects vk_;
  uint32_t queries_ = 0;  // In each slot.
};

}  // namespace

Problem open_vulkan(const FramelensVulkanQueue& queue, const Settings& settings,
                    std::unique_ptr<Device>& device) {
  auto opened = std::make_unique<VulkanDevice>();
  const Problem problem = opened ? opened->open(queue, settings) : Problem::kOutOfMemory;
  if (problem == Problem::kNone) device = std::move(opened);
  return problem;
}

}  // namespace framelens::markers
