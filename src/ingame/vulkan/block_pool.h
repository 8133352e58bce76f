// The timestamp queries and mapped memory of one device, lent out in small blocks and reused.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "ingame/vulkan/functions.h"

namespace framelens::vulkan {

class BlockPool;

// kSize timestamp queries, and as many 64-bit values that the GPU writes and the CPU reads.
struct Block {
  static constexpr uint32_t kSize = 32;

  VkDeviceSize offset_of(uint32_t index) const { return (first + index) * sizeof(uint64_t); }

  BlockPool* owner;
  VkQueryPool queries;
  VkBuffer buffer;
  uint32_t first;  // Within both `queries` and `buffer`.
  uint64_t* values;
  Block* next_free;
};

struct GiveBackBlock {
  void operator()(Block* block) const;
};

// Drop it only once the GPU is done with the block.
using BlockLease = std::unique_ptr<Block, GiveBackBlock>;

// Timestamps that lie side by side in a block.
struct Segment {
  const Block* block;  // Null if they were overwritten before they could be saved.
  uint32_t first;
  uint32_t count;
  bool in_memory;  // They are among the block's values, not its queries.
};

// Any thread may use it. It must outlive its leases.
class BlockPool {
 public:
  BlockPool(VkDevice device, const DeviceFunctions& next,
            const VkPhysicalDeviceMemoryProperties& memory)
      : device_(device), next_(next), memory_(memory) {}

  // Null, after telling the user, when there is no memory. The queries need a reset.
  BlockLease take();

  // Records a copy of `source` to the values of `target` from `first` on. The GPU waits there until
  // every timestamp has been written, so all of them must come earlier on the queue.
  void record_copy(VkCommandBuffer commands, const Segment& source, const Block& target,
                   uint32_t first) const;

  // Records a barrier between earlier copies and later copies, or reads by the CPU.
  void record_barrier(VkCommandBuffer commands) const;

  // Destroys the Vulkan objects, which the GPU must be done with.
  void destroy();

 private:
  friend GiveBackBlock;

  struct Chunk {
    VkQueryPool queries;
    VkBuffer buffer;
    VkDeviceMemory memory;
    void* mapped;
  };

  void grow();
  bool create(Chunk& chunk) const;
  void destroy(const Chunk& chunk) const;

  VkDevice device_;
  const DeviceFunctions& next_;
  VkPhysicalDeviceMemoryProperties memory_;

  std::mutex mutex_;
  std::vector<Chunk> chunks_;
  std::deque<Block> blocks_;
  Block* first_free_ = nullptr;
};

}  // namespace framelens::vulkan
