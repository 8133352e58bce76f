// What the layer knows of the game's instances and devices.
#pragma once

#include <vulkan/vk_layer.h>

#include <atomic>
#include <memory>
#include <optional>
#include <unordered_set>
#include <vector>

#include "ingame/vulkan/block_pool.h"
#include "ingame/vulkan/counting_features.h"
#include "ingame/vulkan/functions.h"
#include "ingame/vulkan/handle_map.h"
#include "ingame/vulkan/heap_counters.h"
#include "ingame/vulkan/notes.h"
#include "ingame/vulkan/objects.h"
#include "ingame/vulkan/overlays.h"
#include "ingame/vulkan/pipelines.h"
#include "ingame/vulkan/probes.h"
#include "ingame/vulkan/shader_profiler.h"
#include "wire/gpu_settings.h"

namespace framelens::vulkan {

class Queue;

struct Instance {
  VkInstance handle;
  InstanceFunctions next;
  bool is_zink;
};

struct Family {
  VkQueueFlags flags;
  uint32_t timestamp_bits;
  std::optional<Note> obstacle;  // Why work on its queues cannot be timed.
};

// Only pools whose command buffers can be timed are known.
struct CommandPool {
  std::unordered_set<VkCommandBuffer> buffers;
};

struct CommandBuffer {
  // Gives up the recording, whose queries are lent again once no batch in flight has them.
  void reset() {
    probes.reset();
    recording.reset();
    why_untimed.reset();
  }

  bool secondary;
  // A buffer that is not timed has one too if it, or a secondary in it, may have queries to reset.
  std::shared_ptr<Recording> recording;
  std::optional<Probes> probes;  // Nothing if this recording of it is not timed.
  std::optional<Note> why_untimed;
};

// The members above `blocks` are set when the device is made, and then only read.
struct Device {
  const Instance* instance;
  VkPhysicalDevice physical;
  VkDevice handle;
  DeviceFunctions next;
  PFN_vkSetDeviceLoaderData set_loader_data;
  PFN_vkGetCalibratedTimestampsEXT read_clocks;  // Null where the driver cannot calibrate.
  VkPhysicalDeviceProperties properties;
  VkPhysicalDeviceMemoryProperties memory;
  std::vector<Family> families;
  wire::GpuSettings settings;
  CountingFeatures counting;
  std::optional<ProfileFeatures> profiling;
  bool can_reset_queries = true;  // On every queue, before a batch.

  std::unique_ptr<BlockPool> blocks;          // Outlives the members below, which hold its leases.
  std::unique_ptr<RecordingPool> recordings;  // So does this.
  std::vector<std::unique_ptr<Queue>> queues;
  HandleMap<VkQueue, Queue*> queues_by_handle;
  HandleMap<VkCommandPool, CommandPool> command_pools;
  HandleMap<VkCommandBuffer, CommandBuffer> command_buffers;
  HandleMap<VkSwapchainKHR, VkSurfaceKHR> surfaces;
  Objects objects;
  Pipelines pipelines;
  std::unique_ptr<ShaderProfiler> profiler;  // Null without --shader-profile.
  std::unique_ptr<Overlays> overlays;        // Null without --overlay.
  std::unique_ptr<HeapCounters> heaps;
  std::atomic<bool> has_queries_to_reset;
};

inline constinit DispatchMap<Instance> instances;
inline constinit DispatchMap<Device> devices;

// `handle` is a VkInstance or a VkPhysicalDevice.
inline Instance& instance_of(const void* handle) { return *instances.find(handle); }
// `handle` is a VkDevice, a VkQueue or a VkCommandBuffer.
inline Device& device_of(const void* handle) { return *devices.find(handle); }

}  // namespace framelens::vulkan
