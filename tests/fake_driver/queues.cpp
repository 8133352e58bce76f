// Many queues on top of one, the calls that wait, and the loss of the device.
#include <cstdio>

#include "driver.h"

namespace fake {
namespace {

constinit std::atomic<uint64_t> submits = 0;
constinit std::atomic<uint64_t> presents = 0;

bool is_due(std::string_view name, uint64_t number) {
  return settings().lose.name == name && settings().lose.number == number;
}

// The game may now destroy anything, so lavapipe must be done with it. Needs the queue's mutex.
void lose(Device& device) {
  NEXT(device, vkQueueWaitIdle)(device.real_queue);
  device.lost = true;
}

void get_queue(VkDevice handle, uint32_t family, uint32_t index, VkQueue* out) {
  for (Queue& queue : device_of(handle).queues) {
    if (queue.family != family || queue.index != index) continue;
    *out = reinterpret_cast<VkQueue>(&queue);
    return;
  }
  give_up("the device was made without that queue");
}

void get_queue2(VkDevice handle, const VkDeviceQueueInfo2* info, VkQueue* out) {
  get_queue(handle, info->queueFamilyIndex, info->queueIndex, out);
}

std::vector<VkCommandBuffer> buffers_of(const VkSubmitInfo& batch) {
  return {batch.pCommandBuffers, batch.pCommandBuffers + batch.commandBufferCount};
}
std::vector<VkCommandBuffer> buffers_of(const VkSubmitInfo2& batch) {
  std::vector<VkCommandBuffer> buffers;
  for (const auto& item : std::span(batch.pCommandBufferInfos, batch.commandBufferInfoCount)) {
    buffers.push_back(item.commandBuffer);
  }
  return buffers;
}

VkResult pass_on(Device& device, uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
  return NEXT(device, vkQueueSubmit)(device.real_queue, count, batches, fence);
}
VkResult pass_on(Device& device, uint32_t count, const VkSubmitInfo2* batches, VkFence fence) {
  return NEXT(device, vkQueueSubmit2)(device.real_queue, count, batches, fence);
}

template <typename Batch>
VkResult submit(VkQueue handle, uint32_t count, const Batch* batches, VkFence fence) {
  Device& device = device_of(handle);
  const std::lock_guard lock(device.queue_mutex);
  std::vector<VkCommandBuffer> buffers;
  for (const Batch& batch : std::span(batches, count)) {
    for (VkCommandBuffer buffer : buffers_of(batch)) buffers.push_back(buffer);
  }
  if (!buffers.empty()) {
    const uint64_t number = ++submits;
    if (is_due("submit", number)) lose(device);
    if (is_due("wait", number)) device.hung = true;
  }
  if (device.lost) return VK_ERROR_DEVICE_LOST;
  if (device.hung) return VK_SUCCESS;

  for (VkCommandBuffer buffer : buffers) {
    if (device.buffers[buffer].family != reinterpret_cast<const Queue*>(handle)->family) {
      misuse("a command buffer is submitted to a queue of another family");
    }
    device.ledger.run(device.buffers[buffer].steps);
  }
  return pass_on(device, count, batches, fence);
}

VkResult present(VkQueue handle, const VkPresentInfoKHR* info) {
  Device& device = device_of(handle);
  const std::lock_guard lock(device.queue_mutex);
  if (is_due("present", ++presents)) lose(device);
  if (device.lost) return VK_ERROR_DEVICE_LOST;
  return NEXT(device, vkQueuePresentKHR)(device.real_queue, info);
}

VkResult wait_idle(Device& device, const char* function) {
  if (wait_fails(device, function)) return VK_ERROR_DEVICE_LOST;
  const std::lock_guard lock(device.queue_mutex);
  return NEXT(device, vkQueueWaitIdle)(device.real_queue);
}

VkResult queue_wait_idle(VkQueue queue) { return wait_idle(device_of(queue), "vkQueueWaitIdle"); }
VkResult device_wait_idle(VkDevice it) { return wait_idle(device_of(it), "vkDeviceWaitIdle"); }

VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence* fences, VkBool32 all,
                         uint64_t timeout_ns) {
  Device& device = device_of(handle);
  if (timeout_ns == 0 ? device.lost.load() : wait_fails(device, "vkWaitForFences")) {
    return VK_ERROR_DEVICE_LOST;
  }
  return NEXT(device, vkWaitForFences)(handle, count, fences, all, timeout_ns);
}

VkResult wait_semaphores(VkDevice handle, const VkSemaphoreWaitInfo* info, uint64_t timeout_ns) {
  Device& device = device_of(handle);
  if (timeout_ns == 0 ? device.lost.load() : wait_fails(device, "vkWaitSemaphores")) {
    return VK_ERROR_DEVICE_LOST;
  }
  return NEXT(device, vkWaitSemaphores)(handle, info, timeout_ns);
}

VkResult get_fence_status(VkDevice handle, VkFence fence) {
  const Device& device = device_of(handle);
  return device.lost ? VK_ERROR_DEVICE_LOST : NEXT(device, vkGetFenceStatus)(handle, fence);
}

// Lavapipe would take the fake's queues for its own.
VkResult set_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  if (info->objectType == VK_OBJECT_TYPE_QUEUE) return VK_SUCCESS;
  return NEXT(device_of(handle), vkSetDebugUtilsObjectNameEXT)(handle, info);
}
constexpr auto kIgnore = [](auto... /*arguments*/) {};

}  // namespace

bool wait_fails(Device& device, const char* function) {
  if (settings().log_waits) {
    std::printf("waits in %s\n", function);
    std::fflush(stdout);
  }
  if (device.hung) {
    const std::lock_guard lock(device.queue_mutex);
    lose(device);
  }
  return device.lost;
}

Hooks queue_hooks() {
  return {HOOK(vkGetDeviceQueue, get_queue),
          HOOK(vkGetDeviceQueue2, get_queue2),
          HOOK(vkQueueSubmit, submit<VkSubmitInfo>),
          HOOK(vkQueueSubmit2, submit<VkSubmitInfo2>),
          HOOK(vkQueuePresentKHR, present),
          HOOK(vkQueueWaitIdle, queue_wait_idle),
          HOOK(vkDeviceWaitIdle, device_wait_idle),
          HOOK(vkWaitForFences, wait_for_fences),
          HOOK(vkWaitSemaphores, wait_semaphores),
          HOOK(vkGetFenceStatus, get_fence_status),
          HOOK(vkSetDebugUtilsObjectNameEXT, set_name),
          HOOK(vkQueueBeginDebugUtilsLabelEXT, kIgnore),
          HOOK(vkQueueEndDebugUtilsLabelEXT, kIgnore),
          HOOK(vkQueueInsertDebugUtilsLabelEXT, kIgnore)};
}

}  // namespace fake
