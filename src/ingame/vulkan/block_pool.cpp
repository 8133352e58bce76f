#include "ingame/vulkan/block_pool.h"

#include <optional>
#include <utility>

#include "ingame/vulkan/notes.h"

namespace framelens::vulkan {
namespace {

constexpr uint32_t kQueriesPerChunk = 256 * Block::kSize;
// Each chunk is one of the 4,096 allocations that some drivers allow the whole game.
constexpr size_t kMostChunks = 256;

std::optional<uint32_t> readable_memory_type(const VkPhysicalDeviceMemoryProperties& memory,
                                             uint32_t allowed_types) {
  constexpr VkMemoryPropertyFlags kNeeded =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const VkMemoryPropertyFlags wanted :
       {kNeeded | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kNeeded}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      const VkMemoryPropertyFlags flags = memory.memoryTypes[type].propertyFlags;
      if ((allowed_types >> type & 1) != 0 && (flags & wanted) == wanted) return type;
    }
  }
  return std::nullopt;
}

}  // namespace

void GiveBackBlock::operator()(Block* block) const {
  const std::lock_guard lock(block->owner->mutex_);
  block->next_free = std::exchange(block->owner->first_free_, block);
}

BlockLease BlockPool::take() {
  const std::lock_guard lock(mutex_);
  if (first_free_ == nullptr) grow();
  if (first_free_ == nullptr) {
    say(Note::kOutOfMemory);
    return nullptr;
  }
  return BlockLease(std::exchange(first_free_, first_free_->next_free));
}

void BlockPool::grow() {
  if (chunks_.size() == kMostChunks) return;
  Chunk& chunk = chunks_.emplace_back();
  if (!create(chunk)) {
    destroy(chunk);
    chunks_.pop_back();
    return;
  }
  for (uint32_t first = 0; first < kQueriesPerChunk; first += Block::kSize) {
    blocks_.push_back({.owner = this,
                       .queries = chunk.queries,
                       .buffer = chunk.buffer,
                       .first = first,
                       .values = static_cast<uint64_t*>(chunk.mapped) + first,
                       .next_free = first_free_});
    first_free_ = &blocks_.back();
  }
}

// A call that fails leaves its output undefined, so a handle is kept only after a success.
bool BlockPool::create(Chunk& chunk) const {
  Chunk made{};
  const VkQueryPoolCreateInfo queries{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                      .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                      .queryCount = kQueriesPerChunk};
  if (next_.CreateQueryPool(device_, &queries, nullptr, &made.queries) != VK_SUCCESS) return false;
  chunk.queries = made.queries;

  const VkBufferCreateInfo buffer{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = kQueriesPerChunk * sizeof(uint64_t),
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  if (next_.CreateBuffer(device_, &buffer, nullptr, &made.buffer) != VK_SUCCESS) return false;
  chunk.buffer = made.buffer;

  VkMemoryRequirements needs{};
  next_.GetBufferMemoryRequirements(device_, chunk.buffer, &needs);
  const std::optional<uint32_t> type = readable_memory_type(memory_, needs.memoryTypeBits);
  if (!type) return false;
  const VkMemoryAllocateInfo memory{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .allocationSize = needs.size,
                                    .memoryTypeIndex = *type};
  if (next_.AllocateMemory(device_, &memory, nullptr, &made.memory) != VK_SUCCESS) return false;
  chunk.memory = made.memory;

  return next_.BindBufferMemory(device_, chunk.buffer, chunk.memory, 0) == VK_SUCCESS &&
         next_.MapMemory(device_, chunk.memory, 0, VK_WHOLE_SIZE, 0, &chunk.mapped) == VK_SUCCESS;
}

void BlockPool::destroy(const Chunk& chunk) const {
  next_.DestroyQueryPool(device_, chunk.queries, nullptr);
  next_.DestroyBuffer(device_, chunk.buffer, nullptr);
  next_.FreeMemory(device_, chunk.memory, nullptr);
}

void BlockPool::destroy() {
  for (const Chunk& chunk : chunks_) destroy(chunk);
  chunks_.clear();
}

void BlockPool::record_copy(VkCommandBuffer commands, const Segment& source, const Block& target,
                            uint32_t first) const {
  const Block& block = *source.block;
  if (source.in_memory) {
    record_barrier(commands);
    const VkBufferCopy region{block.offset_of(source.first), target.offset_of(first),
                              source.count * sizeof(uint64_t)};
    next_.CmdCopyBuffer(commands, block.buffer, target.buffer, 1, &region);
  } else {
    next_.CmdCopyQueryPoolResults(commands, block.queries, block.first + source.first, source.count,
                                  target.buffer, target.offset_of(first), sizeof(uint64_t),
                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  }
}

void BlockPool::record_barrier(VkCommandBuffer commands) const {
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT |
                                                 VK_ACCESS_TRANSFER_WRITE_BIT |
                                                 VK_ACCESS_HOST_READ_BIT};
  next_.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                           VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                           &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace framelens::vulkan
