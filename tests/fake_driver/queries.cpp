// Checks each query command as it is recorded, and notes it for the ledger.
#include <algorithm>
#include <bit>
#include <cstring>

#include "clock.h"
#include "driver.h"

namespace fake {
namespace {

constexpr VkQueueFlags kGraphicsOrCompute = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
constexpr VkQueryPipelineStatisticFlags kComputeStatistic =
    VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT;

// With multiview, a query takes one slot for each view.
void note_write(CommandBuffer& buffer, VkQueryPool pool, uint32_t index) {
  const int views = buffer.in_pass ? std::popcount(buffer.view_masks.front()) : 0;
  buffer.steps.push_back(
      {Step::Kind::kWrite, pool, index, static_cast<uint32_t>(std::max(views, 1))});
}

void require_no_pass(const CommandBuffer& buffer, const std::string& command) {
  require_family(buffer, kGraphicsOrCompute, command);
  if (buffer.in_pass) misuse(command + " is not allowed in a pass");
}

Step::Kind kind_of_read(VkQueryResultFlags flags) {
  const bool polls = (flags & VK_QUERY_RESULT_WAIT_BIT) == 0 &&
                     (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0;
  return polls ? Step::Kind::kPoll : Step::Kind::kRead;
}

bool needs_new_ticks(Device& device, VkQueryPool pool, VkQueryResultFlags flags) {
  if (device.ledger.kind_of(pool).type != VK_QUERY_TYPE_TIMESTAMP || !clock_is_fake()) return false;
  if ((flags & VK_QUERY_RESULT_64_BIT) == 0) give_up("32-bit timestamps are not faked");
  return true;
}

void reset(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count) {
  Device& device = device_of(handle);
  CommandBuffer& buffer = device.buffers[handle];
  require_no_pass(buffer, "vkCmdResetQueryPool");
  buffer.steps.push_back({Step::Kind::kReset, pool, first, count});
  NEXT(device, vkCmdResetQueryPool)(handle, pool, first, count);
}

void reset_on_host(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count) {
  Device& device = device_of(handle);
  device.ledger.run({{{Step::Kind::kReset, pool, first, count}}});
  NEXT(device, vkResetQueryPool)(handle, pool, first, count);
}

void note_timestamp(VkCommandBuffer handle, VkQueryPool pool, uint32_t index) {
  CommandBuffer& buffer = device_of(handle).buffers[handle];
  if (families().at(buffer.family).timestampValidBits == 0) {
    misuse("a timestamp is not allowed in family " + std::to_string(buffer.family));
  }
  note_write(buffer, pool, index);
}

void write_timestamp(VkCommandBuffer handle, VkPipelineStageFlagBits stage, VkQueryPool pool,
                     uint32_t index) {
  note_timestamp(handle, pool, index);
  NEXT(device_of(handle), vkCmdWriteTimestamp)(handle, stage, pool, index);
}

void write_timestamp2(VkCommandBuffer handle, VkPipelineStageFlags2 stage, VkQueryPool pool,
                      uint32_t index) {
  note_timestamp(handle, pool, index);
  NEXT(device_of(handle), vkCmdWriteTimestamp2)(handle, stage, pool, index);
}

void begin_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t index,
                 VkQueryControlFlags flags) {
  Device& device = device_of(handle);
  CommandBuffer& buffer = device.buffers[handle];
  const QueryKind kind = device.ledger.kind_of(pool);
  require_family(buffer, kGraphicsOrCompute, "vkCmdBeginQuery");
  if (kind.type == VK_QUERY_TYPE_OCCLUSION) {
    require_family(buffer, VK_QUEUE_GRAPHICS_BIT, "an occlusion query");
  }
  if ((kind.statistics & ~kComputeStatistic) != 0) {
    require_family(buffer, VK_QUEUE_GRAPHICS_BIT, "a query of graphics statistics");
  }
  if ((flags & VK_QUERY_CONTROL_PRECISE_BIT) != 0 &&
      device.features.occlusionQueryPrecise == VK_FALSE) {
    misuse("a query is precise without occlusionQueryPrecise");
  }
  for (const ActiveQuery& other : buffer.active) {
    if (other.kind.type == kind.type) misuse("two queries of one type are active");
  }
  buffer.active.push_back({pool, index, kind, buffer.in_pass});
  note_write(buffer, pool, index);
  NEXT(device, vkCmdBeginQuery)(handle, pool, index, flags);
}

void end_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t index) {
  Device& device = device_of(handle);
  CommandBuffer& buffer = device.buffers[handle];
  const size_t ended = std::erase_if(buffer.active, [&](const ActiveQuery& query) {
    return query.pool == pool && query.index == index && query.begun_in_pass == buffer.in_pass;
  });
  if (ended == 0) misuse("a query is ended where it was not begun");
  NEXT(device, vkCmdEndQuery)(handle, pool, index);
}

void copy_results(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count,
                  VkBuffer target, VkDeviceSize offset, VkDeviceSize stride,
                  VkQueryResultFlags flags) {
  Device& device = device_of(handle);
  CommandBuffer& buffer = device.buffers[handle];
  require_no_pass(buffer, "vkCmdCopyQueryPoolResults");
  buffer.steps.push_back({kind_of_read(flags), pool, first, count});
  NEXT(device, vkCmdCopyQueryPoolResults)(handle, pool, first, count, target, offset, stride,
                                          flags);
  if (needs_new_ticks(device, pool, flags)) record_new_ticks(handle, target, offset, stride, count);
}

// It counts as a wait whatever its flags, since lavapipe blocks in it.
VkResult get_results(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
                     void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
  Device& device = device_of(handle);
  if (wait_fails(device, "vkGetQueryPoolResults")) return VK_ERROR_DEVICE_LOST;
  const bool waits = (flags & VK_QUERY_RESULT_WAIT_BIT) != 0;
  device.ledger.run({{{waits ? Step::Kind::kRead : Step::Kind::kPoll, pool, first, count}}});
  const VkResult result =
      NEXT(device, vkGetQueryPoolResults)(handle, pool, first, count, size, data, stride, flags);
  if (result != VK_SUCCESS || !needs_new_ticks(device, pool, flags)) return result;
  for (uint32_t index = 0; index < count; ++index) {
    auto* value = reinterpret_cast<uint64_t*>(static_cast<char*>(data) + index * stride);
    *value = ticks_at(static_cast<int64_t>(*value));
  }
  return result;
}

}  // namespace

Hooks query_hooks() {
  return {HOOK(vkCmdResetQueryPool, reset),
          HOOK(vkResetQueryPool, reset_on_host),
          HOOK(vkCmdWriteTimestamp, write_timestamp),
          HOOK(vkCmdWriteTimestamp2, write_timestamp2),
          HOOK(vkCmdBeginQuery, begin_query),
          HOOK(vkCmdEndQuery, end_query),
          HOOK(vkCmdCopyQueryPoolResults, copy_results),
          HOOK(vkGetQueryPoolResults, get_results)};
}

}  // namespace fake
