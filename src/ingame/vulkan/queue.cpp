#include "ingame/vulkan/queue.h"

#include <algorithm>
#include <atomic>
#include <chrono>

#include "ingame/gpu/driver_key.h"
#include "ingame/gpu/reporting.h"
#include "ingame/runtime/clock.h"
#include "ingame/runtime/runtime.h"
#include "ingame/vulkan/collector.h"
#include "ingame/vulkan/hooks.h"

namespace framelens::vulkan {
namespace {

// A fence can cost a submit of its own, which this many batches share.
constexpr size_t kTimersPerCheckpoint = 8;
constexpr size_t kMostTimers = 4096;
constexpr size_t kMostQueueLabels = 32;
constexpr uint64_t kShutDownWaitNs = 2'000'000'000;

constexpr wire::GpuLibrary kLibrary = wire::GpuLibrary::kVulkanLayer;
constinit std::atomic<uint32_t> next_queue_id = wire::first_queue_of(kLibrary);
constinit std::atomic<uint64_t> next_submit_id = wire::first_submit_of(kLibrary);

std::string name_of(const Queue::Address& address) {
  gpu::Name name;
  return std::string((name << "queue " << address.family << "." << address.index).view());
}

}  // namespace

Queue::Submission::Submission(Queue& queue, VkQueue handle)
    : queue_(queue), lock_(queue.submit_mutex_) {
  queue_.handle_ = handle;
  if (queue_.free_timers_.empty()) guarded([&] { queue_.recycle(); });
  first_ = queue_.timers_.size();
}

// Nothing if the batch is not to be timed.
std::optional<Submit> Queue::Submission::announce(std::optional<Note> obstacle) {
  if (!runtime::recording()) return std::nullopt;
  queue_.announce();
  const uint64_t id = next_submit_id.fetch_add(1, std::memory_order_relaxed);
  runtime::emit(wire::GpuSubmit{.submit = id, .queue = queue_.id_});
  const int64_t time_ns = runtime::monotonic_ns();

  if (!obstacle) obstacle = queue_.device_.families[queue_.address_.family].obstacle;
  if (!obstacle && queue_.timers_.size() >= kMostTimers) obstacle = Note::kTooManyInFlight;
  if (!obstacle) return Submit{id, time_ns, queue_.calibrator_.recent(time_ns), queue_.labels_};
  say(*obstacle);
  return std::nullopt;
}

std::span<const Insertion> Queue::Submission::add_batch(std::span<const BatchEntry> entries,
                                                        std::optional<Note> obstacle) {
  std::optional<Submit> submit = announce(obstacle);
  if (!submit && std::ranges::none_of(entries, [](const BatchEntry& entry) {
        return entry.recording && entry.recording->needs_reset();
      })) {
    return {};
  }

  std::unique_ptr<BatchTimer> timer = queue_.take_timer();
  std::span<const Insertion> insertions;
  if (timer) insertions = timer->prepare(std::move(submit), entries);
  if (!insertions.empty()) {
    queue_.timers_.push_back(std::move(timer));
    ++queue_.unfenced_timers_;
    return insertions;
  }
  say(Note::kOutOfMemory);
  if (timer) queue_.free_timers_.push_back(std::move(timer));
  return {};
}

// The timers are not read, and become free at the next checkpoint like any others.
void Queue::Submission::abandon() { first_ = queue_.timers_.size(); }

VkFence Queue::Submission::choose_fence(VkFence games) {
  if (games != VK_NULL_HANDLE || queue_.unfenced_timers_ < kTimersPerCheckpoint) return games;
  guarded([&] { fence_ = queue_.take_fence(); });
  return fence_;
}

void Queue::Submission::finish(VkResult result) {
  if (result == VK_ERROR_DEVICE_LOST) say(Note::kDeviceLost);
  guarded([&] {
    if (result != VK_SUCCESS) {
      if (fence_ != VK_NULL_HANDLE) queue_.free_fences_.push_back(fence_);
      return;
    }
    if (first_ < queue_.timers_.size()) {
      const std::lock_guard lock(queue_.results_mutex_);
      for (size_t index = first_; index < queue_.timers_.size(); ++index) {
        if (const Batch* batch = queue_.timers_[index]->batch()) queue_.unread_.push_back(batch);
      }
    }
    if (fence_ != VK_NULL_HANDLE) queue_.add_checkpoint(fence_);
    if (queue_.unfenced_timers_ >= kTimersPerCheckpoint) queue_.submit_checkpoint();
    if (runtime::recording()) wake_collector();
  });
}

Queue::Queue(Device& device, Address address)
    : device_(device),
      address_(address),
      id_(next_queue_id.fetch_add(1)),
      calibrator_(device.handle, device.read_clocks, device.families[address.family].timestamp_bits,
                  device.properties.limits.timestampPeriod),
      reader_(id_, name_of(address),
              {device.families[address.family].timestamp_bits,
               device.properties.limits.timestampPeriod},
              device.settings.counting != wire::GpuCounting::kOff) {}

bool Queue::set_up() {
  if (device_.families[address_.family].obstacle) return true;
  const VkCommandPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = address_.family};
  VkCommandPool made = VK_NULL_HANDLE;
  if (device_.next.CreateCommandPool(device_.handle, &info, nullptr, &made) != VK_SUCCESS)
    return false;
  pool_ = made;
  return true;
}

// Batches in flight share the list, so each change makes a new one.
void Queue::begin_label(std::string_view name) {
  const std::lock_guard lock(submit_mutex_);
  std::vector<QueueLabel> labels = labels_ ? *labels_ : std::vector<QueueLabel>();
  if (labels.size() == kMostQueueLabels) {
    say(Note::kUnbalancedLabels);
    labels.clear();
  }
  labels.push_back({++labels_begun_, std::string(name)});
  labels_ = std::make_shared<const std::vector<QueueLabel>>(std::move(labels));
}

void Queue::end_label() {
  const std::lock_guard lock(submit_mutex_);
  if (!labels_ || labels_->empty()) return;
  labels_ = std::make_shared<const std::vector<QueueLabel>>(labels_->begin(), labels_->end() - 1);
}

void Queue::announce() {
  const uint64_t epoch = runtime::session_epoch();
  if (epoch == announced_epoch_) return;
  wire::GpuQueue record{.queue = id_, .family = address_.family, .index = address_.index};
  if (device_.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) {
    record.flags |= wire::GpuQueue::kSoftware;
  }
  if (device_.read_clocks != nullptr) record.flags |= wire::GpuQueue::kCalibrated;
  const wire::GpuDriver driver{
      .queue = id_,
      .api = device_.instance->is_zink ? wire::GpuApi::kZink : wire::GpuApi::kVulkan,
      .flags = device_.settings.isolated ? wire::GpuDriver::kIsolated : 0};
  if (gpu::announce_queue(record, device_.properties.deviceName, driver,
                          gpu::vulkan_driver_key(device_.properties).view())) {
    announced_epoch_ = epoch;
  }
}

std::unique_ptr<BatchTimer> Queue::take_timer() {
  if (!free_timers_.empty()) {
    std::unique_ptr<BatchTimer> timer = std::move(free_timers_.back());
    free_timers_.pop_back();
    return timer;
  }
  return pool_ != VK_NULL_HANDLE ? std::make_unique<BatchTimer>(device_, pool_) : nullptr;
}

void Queue::recycle() {
  while (!checkpoints_.empty()) {
    const Checkpoint checkpoint = checkpoints_.front();
    if (device_.next.GetFenceStatus(device_.handle, checkpoint.fence) != VK_SUCCESS) return;
    collect();
    free_timers_.reserve(free_timers_.size() + checkpoint.timers);
    free_fences_.push_back(checkpoint.fence);
    checkpoints_.pop_front();

    const std::lock_guard lock(results_mutex_);
    for (size_t count = 0; count < checkpoint.timers; ++count) {
      // After a GPU reset, a fence may signal although the batch never set its flag.
      if (!unread_.empty() && unread_.front() == timers_.front()->batch()) unread_.pop_front();
      timers_.front()->clear();
      free_timers_.push_back(std::move(timers_.front()));
      timers_.pop_front();
    }
  }
}

VkFence Queue::take_fence() {
  VkFence fence = VK_NULL_HANDLE;
  if (!free_fences_.empty()) {
    fence = free_fences_.back();
    if (device_.next.ResetFences(device_.handle, 1, &fence) != VK_SUCCESS) return VK_NULL_HANDLE;
    free_fences_.pop_back();
    return fence;
  }
  const VkFenceCreateInfo info{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  if (device_.next.CreateFence(device_.handle, &info, nullptr, &fence) != VK_SUCCESS) {
    return VK_NULL_HANDLE;
  }
  return fences_.emplace_back(fence);
}

// A fence covers everything that was submitted to the queue before it.
void Queue::add_checkpoint(VkFence submitted) {
  checkpoints_.push_back({submitted, unfenced_timers_});
  unfenced_timers_ = 0;
}

void Queue::submit_checkpoint() {
  VkFence fence = take_fence();
  if (fence == VK_NULL_HANDLE) return;
  if (device_.next.QueueSubmit(handle_, 0, nullptr, fence) == VK_SUCCESS) {
    add_checkpoint(fence);
  } else {
    free_fences_.push_back(fence);
  }
}

bool Queue::collect() {
  std::unique_lock lock(results_mutex_, std::try_to_lock);
  if (!lock && !lock.try_lock_for(std::chrono::seconds(1))) return true;
  while (!unread_.empty() && unread_.front()->is_finished()) {
    if (runtime::recording()) guarded([&] { reader_.report(*unread_.front()); });
    unread_.pop_front();
  }
  return !unread_.empty();
}

bool Queue::shut_down() {
  const std::lock_guard lock(submit_mutex_);
  const DeviceFunctions& next = device_.next;
  if (unfenced_timers_ != 0) guarded([&] { submit_checkpoint(); });
  VkResult waited = VK_SUCCESS;
  if (!checkpoints_.empty()) {
    waited =
        next.WaitForFences(device_.handle, 1, &checkpoints_.back().fence, VK_TRUE, kShutDownWaitNs);
  }
  collect();
  if (waited == VK_TIMEOUT) return false;
  for (VkFence fence : fences_) next.DestroyFence(device_.handle, fence, nullptr);
  next.DestroyCommandPool(device_.handle, pool_, nullptr);
  return true;
}

}  // namespace framelens::vulkan
