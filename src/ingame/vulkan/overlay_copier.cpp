#include "ingame/vulkan/overlay_copier.h"

#include <algorithm>
#include <cstring>

#include "ingame/gpu/reporting.h"
#include "ingame/gpu/vulkan_memory.h"
#include "ingame/runtime/clock.h"
#include "ingame/vulkan/queue.h"

namespace framelens::vulkan {
namespace {

constexpr size_t kPixelsOffset = 256;
constexpr size_t kMostCopiesInFlight = 32;
constexpr uint64_t kCopyWaitNs = 2'000'000'000;

VkImageMemoryBarrier transition_of(VkImage image, VkImageLayout from, VkImageLayout to,
                                   VkAccessFlags before, VkAccessFlags after) {
  return {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
          .srcAccessMask = before,
          .dstAccessMask = after,
          .oldLayout = from,
          .newLayout = to,
          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .image = image,
          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
}

}  // namespace

OverlayCopier::OverlayCopier(Device& device, std::shared_ptr<gpu::OverlayLink> link,
                             std::vector<VkImage> images, VkExtent2D extent,
                             wire::PixelFormat format)
    : device_(device),
      next_(device.next),
      link_(std::move(link)),
      images_(std::move(images)),
      extent_(extent),
      format_(format),
      semaphores_(images_.size()) {}

OverlayCopier::~OverlayCopier() {
  if (!in_flight_.empty()) return;  // A hung GPU may yet use any of it.
  release_commands();
  for (Upload& upload : uploads_) release(upload);
  for (VkSemaphore each : semaphores_) next_.DestroySemaphore(device_.handle, each, nullptr);
  next_.DestroyQueryPool(device_.handle, queries_, nullptr);
}

void OverlayCopier::wait() {
  if (in_flight_.empty()) return;
  std::array<VkFence, kMostCopiesInFlight> fences{};
  std::ranges::transform(in_flight_, fences.begin(), &Copy::fence);
  next_.WaitForFences(device_.handle, static_cast<uint32_t>(in_flight_.size()), fences.data(),
                      VK_TRUE, kCopyWaitNs);
  retire_finished();
}

void OverlayCopier::give_up() {
  has_failed_ = true;
  link_->refuse(wire::OverlayObstacle::kDriverFailed);
}

void OverlayCopier::retire_finished() {
  for (; !in_flight_.empty(); in_flight_.pop_front()) {
    const Copy& copy = in_flight_.front();
    const VkResult state = next_.GetFenceStatus(device_.handle, copy.fence);
    if (state == VK_NOT_READY) return;
    if (copy.takes_time && state == VK_SUCCESS) {
      std::array<uint64_t, 2> ticks{};
      std::memcpy(ticks.data(), copy.upload->mapped, sizeof(ticks));
      const uint64_t mask = UINT64_MAX >> (64 - device_.families[family_].timestamp_bits);
      const double time_ns = static_cast<double>((ticks[1] - ticks[0]) & mask) *
                             device_.properties.limits.timestampPeriod;
      if (time_ns < kCopyWaitNs) link_->add_gpu_time(static_cast<uint64_t>(time_ns));
    }
    --copy.upload->copies;
    idle_.push_back(copy);  // make_copy() has reserved the room.
  }
}

void OverlayCopier::release_commands() {
  for (const Copy& copy : idle_) next_.DestroyFence(device_.handle, copy.fence, nullptr);
  idle_.clear();
  next_.DestroyCommandPool(device_.handle, std::exchange(pool_, VK_NULL_HANDLE), nullptr);
}

// What a queue family has read from a buffer is undefined to another, so the picture is taken anew.
bool OverlayCopier::use_family(uint32_t family) {
  if (family == family_) return true;
  if (!in_flight_.empty()) return false;
  release_commands();
  shown_ = nullptr;
  family_ = family;
  if ((device_.families[family].flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) == 0) {
    link_->refuse(wire::OverlayObstacle::kNoCopies);
    has_failed_ = true;
    return false;
  }
  const VkCommandPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = family};
  const VkQueryPoolCreateInfo queries{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                      .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                      .queryCount = 2 * kUploads};
  VkQueryPool made_queries = VK_NULL_HANDLE;
  if (queries_ == VK_NULL_HANDLE && !device_.families[family].obstacle &&
      next_.CreateQueryPool(device_.handle, &queries, nullptr, &made_queries) == VK_SUCCESS) {
    queries_ = made_queries;
  }
  VkCommandPool made = VK_NULL_HANDLE;
  if (next_.CreateCommandPool(device_.handle, &info, nullptr, &made) != VK_SUCCESS) {
    give_up();
    return false;
  }
  pool_ = made;
  return true;
}

void OverlayCopier::release(Upload& upload) {
  next_.DestroyBuffer(device_.handle, upload.buffer, nullptr);
  next_.FreeMemory(device_.handle, upload.memory, nullptr);
  upload = {};
}

// In the GPU's own memory if the CPU can reach that, since every frame reads it.
bool OverlayCopier::make_room(Upload& upload, size_t bytes) {
  if (bytes <= upload.room) return true;
  release(upload);
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = kPixelsOffset + bytes + bytes / 4,
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer = VK_NULL_HANDLE;
  if (next_.CreateBuffer(device_.handle, &info, nullptr, &buffer) != VK_SUCCESS) return false;
  upload.buffer = buffer;
  VkMemoryRequirements needs{};
  next_.GetBufferMemoryRequirements(device_.handle, buffer, &needs);
  for (const VkMemoryPropertyFlags preferred : {+VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0}) {
    const auto type = gpu::mappable_memory_type(device_.memory, needs.memoryTypeBits, preferred);
    const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                                          needs.size, type.value_or(0)};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    if (!type || next_.AllocateMemory(device_.handle, &allocation, nullptr, &memory) != VK_SUCCESS)
      continue;
    upload.memory = memory;
    void* mapped = nullptr;
    if (next_.BindBufferMemory(device_.handle, buffer, memory, 0) != VK_SUCCESS ||
        next_.MapMemory(device_.handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped) != VK_SUCCESS) {
      return false;
    }
    upload.mapped = static_cast<char*>(mapped);
    upload.room = info.size - kPixelsOffset;
    return true;
  }
  return false;
}

// The last picture stays if the GPU still reads every other upload.
void OverlayCopier::take(const gpu::OverlayLink::Offer& offer) {
  if (shown_ != nullptr && shown_->generation == offer.generation) return;
  auto* const free = std::ranges::find_if(
      uploads_, [&](const Upload& upload) { return upload.copies == 0 && &upload != shown_; });
  if (free == uploads_.end()) return;
  const gpu::ApiZone zone(gpu::OverlayLink::kUploadZone);
  if (!make_room(*free, offer.pixels.size())) return give_up();
  std::ranges::copy(offer.pixels, free->mapped + kPixelsOffset);
  if (!link_->is_whole(offer)) return;
  free->picture = offer.picture;
  free->generation = offer.generation;
  free->is_timed = false;
  shown_ = free;
}

bool OverlayCopier::make_copy() {
  idle_.reserve(kMostCopiesInFlight);
  Copy copy;
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                         pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  if (next_.AllocateCommandBuffers(device_.handle, &info, &copy.commands) != VK_SUCCESS ||
      device_.set_loader_data(device_.handle, copy.commands) != VK_SUCCESS ||
      next_.CreateFence(device_.handle, &fence, nullptr, &copy.fence) != VK_SUCCESS) {
    return false;
  }
  idle_.push_back(copy);
  return true;
}

bool OverlayCopier::record(const Copy& copy, VkImage image) {
  constexpr VkPipelineStageFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  constexpr VkPipelineStageFlags kTransfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
  constexpr VkImageLayout kPresent = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
  constexpr VkImageLayout kTarget = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
  VkCommandBuffer commands = copy.commands;
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  if (next_.BeginCommandBuffer(commands, &begin) != VK_SUCCESS) return false;
  const auto query = static_cast<uint32_t>(2 * (copy.upload - uploads_.data()));
  if (copy.takes_time) {
    next_.CmdResetQueryPool(commands, queries_, query, 2);
    // The game's work must be over, or it would count as ours.
    next_.CmdPipelineBarrier(commands, kAll, kAll, 0, 0, nullptr, 0, nullptr, 0, nullptr);
    next_.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_, query);
  }
  const VkImageMemoryBarrier before = transition_of(
      image, kPresent, kTarget, VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_TRANSFER_WRITE_BIT);
  next_.CmdPipelineBarrier(commands, kAll, kTransfer, 0, 0, nullptr, 0, nullptr, 1, &before);
  const wire::OverlayPicture& picture = copy.upload->picture;
  const gpu::OverlayPlace place = gpu::place(picture, extent_.width, extent_.height);
  const VkBufferImageCopy region{
      .bufferOffset = kPixelsOffset,
      .bufferRowLength = picture.width,
      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
      .imageOffset = {static_cast<int32_t>(place.x), static_cast<int32_t>(place.y), 0},
      .imageExtent = {place.width, place.height, 1}};
  next_.CmdCopyBufferToImage(commands, copy.upload->buffer, image, kTarget, 1, &region);
  const VkImageMemoryBarrier after =
      transition_of(image, kTarget, kPresent, VK_ACCESS_TRANSFER_WRITE_BIT, 0);
  next_.CmdPipelineBarrier(commands, kTransfer, kAll, 0, 0, nullptr, 0, nullptr, 1, &after);
  if (copy.takes_time) {
    next_.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_, query + 1);
    next_.CmdCopyQueryPoolResults(commands, queries_, query, 2, copy.upload->buffer, 0,
                                  sizeof(uint64_t),
                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    const VkMemoryBarrier results{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    next_.CmdPipelineBarrier(commands, kTransfer, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &results, 0,
                             nullptr, 0, nullptr);
  }
  return next_.EndCommandBuffer(commands) == VK_SUCCESS;
}

// Null if the driver fails. All that may throw comes before the submit.
VkSemaphore OverlayCopier::submit(VkQueue queue, uint32_t image,
                                  std::span<const VkSemaphore> waits) {
  if (semaphores_[image] == VK_NULL_HANDLE) {
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore made = VK_NULL_HANDLE;
    if (next_.CreateSemaphore(device_.handle, &info, nullptr, &made) != VK_SUCCESS) return {};
    semaphores_[image] = made;
  }
  if (idle_.empty() && !make_copy()) return {};
  stages_.resize(waits.size(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  Copy& copy = in_flight_.emplace_back(idle_.back());
  copy.upload = shown_;
  // A picture's first copy stands for them all.
  copy.takes_time = !std::exchange(shown_->is_timed, true) && queries_ != VK_NULL_HANDLE &&
                    !device_.families[family_].obstacle;
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .waitSemaphoreCount = static_cast<uint32_t>(waits.size()),
                          .pWaitSemaphores = waits.data(),
                          .pWaitDstStageMask = stages_.data(),
                          .commandBufferCount = 1,
                          .pCommandBuffers = &copy.commands,
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = &semaphores_[image]};
  if (next_.ResetFences(device_.handle, 1, &copy.fence) != VK_SUCCESS ||
      !record(copy, images_[image]) ||
      next_.QueueSubmit(queue, 1, &info, copy.fence) != VK_SUCCESS) {
    in_flight_.pop_back();
    return {};
  }
  idle_.pop_back();
  ++shown_->copies;
  return semaphores_[image];
}

VkSemaphore OverlayCopier::draw(VkQueue queue, uint32_t image, std::span<const VkSemaphore> waits) {
  const auto offer = link_->look(runtime::monotonic_ns());
  if (!offer || offer->picture.format != format_ || has_failed_ || image >= images_.size())
    return {};
  Queue* const* known = device_.queues_by_handle.find(queue);
  if (known == nullptr) return {};
  const gpu::OverlayLink::Charge charge(*link_);
  retire_finished();
  if (!use_family((*known)->address().family) || in_flight_.size() == kMostCopiesInFlight)
    return {};
  take(*offer);
  if (shown_ == nullptr) return {};
  VkSemaphore copied = submit(queue, image, waits);
  if (copied == VK_NULL_HANDLE) give_up();
  return copied;
}

}  // namespace framelens::vulkan
