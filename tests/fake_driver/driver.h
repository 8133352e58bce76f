// A Vulkan layer for tests, which makes lavapipe look like other drivers (settings.h), and reports
// misuse that lavapipe would forgive. It must be the last layer: its own calls suit lavapipe only.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "query_ledger.h"
#include "settings.h"

namespace fake {

// Prints a line that begins "fake driver: misuse:", which every test looks for.
void misuse(const std::string& text);
[[noreturn]] void give_up(const std::string& text);

// Entries keep their addresses. Vulkan's own rules keep two threads from using one at once.
template <typename Key, typename Value>
class Table {
 public:
  Value& operator[](Key key) {
    const std::lock_guard lock(mutex_);
    return entries_[key];
  }
  void erase(Key key) {
    const std::lock_guard lock(mutex_);
    entries_.erase(key);
  }

 private:
  std::mutex mutex_;
  std::map<Key, Value> entries_;
};

struct Instance {
  PFN_vkVoidFunction find(const char* name) const {
    return beneath.contains(name) ? beneath.at(name) : get(handle, name);
  }

  VkInstance handle{};
  PFN_vkGetInstanceProcAddr get = nullptr;
  // Looked up while the instance is being made. Later, the loader answers with the topmost layer's.
  std::map<std::string, PFN_vkVoidFunction> beneath;
};

// What a VkQueue points to. All of them feed lavapipe's one queue, so work runs in the order of its
// submits, and must not wait for a later one.
struct Queue {
  void* loader_data;
  uint32_t family;
  uint32_t index;
};

struct CommandBuffer {
  uint32_t family = 0;
  bool in_pass = false;
  bool will_suspend = false;
  std::vector<uint32_t> view_masks;  // Of this subpass and those to come.
  std::vector<ActiveQuery> active;
  std::vector<Step> steps;
  VkPipeline compute_pipeline{};
};

struct Device {
  PFN_vkVoidFunction find(const char* name) const { return get(handle, name); }

  VkDevice handle{};
  PFN_vkGetDeviceProcAddr get = nullptr;
  std::set<std::string, std::less<>> extensions;
  VkPhysicalDeviceFeatures features{};

  std::deque<Queue> queues;
  std::mutex queue_mutex;
  VkQueue real_queue{};
  std::atomic<bool> hung = false;
  std::atomic<bool> lost = false;

  std::once_flag shader_made;
  VkPipelineLayout shader_layout{};
  VkPipeline shader{};

  std::atomic<int> live_objects = 0;
  QueryLedger ledger;
  Table<VkCommandPool, uint32_t> pool_families;
  Table<VkCommandBuffer, CommandBuffer> buffers;
  Table<VkRenderPass, std::vector<uint32_t>> view_masks;
};

// For any dispatchable handle that belongs to one.
Instance& instance_of(const void* handle);
Device& device_of(const void* handle);
void forget_device(const void* key);
inline void* key_of(const void* handle) { return *static_cast<void* const*>(handle); }

// Lavapipe's function, under whichever of its names the game's version of Vulkan has.
template <typename Owner>
PFN_vkVoidFunction find_next(const Owner& owner, const std::string& name) {
  for (const char* suffix : {"", "KHR", "EXT"}) {
    if (const PFN_vkVoidFunction found = owner.find((name + suffix).c_str())) return found;
  }
  give_up("the driver lacks " + name);
}
#define NEXT(owner, name) reinterpret_cast<PFN_##name>(find_next(owner, #name))

struct Hook {
  std::string_view name;  // It also serves this name with KHR or EXT after it.
  PFN_vkVoidFunction function;
  std::string_view extension;  // If the fake provides the function itself, for this extension.
};
using Hooks = std::vector<Hook>;

#define PROVIDE(extension, name, ...) \
  Hook { #name, reinterpret_cast<PFN_vkVoidFunction>(PFN_##name{__VA_ARGS__}), extension }
#define HOOK(name, ...) PROVIDE("", name, __VA_ARGS__)

Hooks clock_hooks();
Hooks command_hooks();
Hooks device_hooks();
Hooks physical_hooks();
Hooks query_hooks();
Hooks queue_hooks();
Hooks stand_in_hooks();

template <typename Structure>
const Structure* find_in_chain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Structure*>(link);
}

// Answers a call that takes a count and an array last.
template <typename Item>
VkResult hand_out(const std::vector<Item>& items, uint32_t* count, Item* out) {
  if (out == nullptr || *count > items.size()) *count = static_cast<uint32_t>(items.size());
  if (out != nullptr) std::copy_n(items.begin(), *count, out);
  return *count < items.size() ? VK_INCOMPLETE : VK_SUCCESS;
}

std::vector<VkQueueFamilyProperties> families();
std::vector<VkExtensionProperties> real_extensions(VkPhysicalDevice physical);
std::vector<VkExtensionProperties> offered_extensions(VkPhysicalDevice physical);
bool contains(const std::vector<VkExtensionProperties>& extensions, std::string_view name);
void take_away_features(VkPhysicalDeviceFeatures& features);

// Counts a call of `function`, and says whether Settings::refuse makes it fail.
bool refuses(std::string_view function);
// Notes a call that may block, and says whether it fails because the device is lost.
bool wait_fails(Device& device, const char* function);
// Reports `command` unless the buffer's family has one of `flags`.
void require_family(const CommandBuffer& buffer, VkQueueFlags flags, const std::string& command);

}  // namespace fake
