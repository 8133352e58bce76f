// The Vulkan functions that the layer intercepts, and helpers for writing them.
//
// Every hook makes the game's call, whatever happens to the layer's own work, and returns the
// result of that call. None lets an exception out.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <string_view>
#include <vector>

#include "ingame/vulkan/notes.h"

namespace framelens::vulkan {

// Each returns its file's hook for the function called `name`, or null.
PFN_vkVoidFunction find_command_hook(std::string_view name);
PFN_vkVoidFunction find_device_hook(std::string_view name);
PFN_vkVoidFunction find_dispatch_hook(std::string_view name);
PFN_vkVoidFunction find_draw_hook(std::string_view name);
PFN_vkVoidFunction find_object_hook(std::string_view name);
PFN_vkVoidFunction find_pass_hook(std::string_view name);
PFN_vkVoidFunction find_present_hook(std::string_view name);
PFN_vkVoidFunction find_submit_hook(std::string_view name);
PFN_vkVoidFunction find_transfer_hook(std::string_view name);
PFN_vkVoidFunction find_wait_hook(std::string_view name);

// Hooks of functions that take no device.
VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* handle);
void destroy_surface(VkInstance instance, VkSurfaceKHR surface,
                     const VkAllocationCallbacks* allocator);

// A line of a find_*_hook function. The cast checks the hook's signature.
#define FRAMELENS_HOOK(function, ...)          \
  if (name == "vk" #function)                  \
  return reinterpret_cast<PFN_vkVoidFunction>( \
      static_cast<decltype(DeviceFunctions::function)>(__VA_ARGS__))

// The same for a template that is given the function to call next, as aliases need.
#define FRAMELENS_HOOK_TEMPLATE(function, ...) \
  FRAMELENS_HOOK(function, __VA_ARGS__<&DeviceFunctions::function>)

// Runs the layer's own `work`. Returns false, and tells the user, if memory ran out.
template <typename Work>
bool guarded(const Work& work) {
  try {
    work();
    return true;
  } catch (const std::exception&) {
    say(Note::kOutOfMemory);
    return false;
  }
}

// The items of a Vulkan function that takes a count and an array last.
template <typename Item, typename Function, typename... Arguments>
std::vector<Item> enumerate(Function function, Arguments... arguments) {
  uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<Item> items(count);
  function(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

// The first structure of this type in a pNext chain, or null.
template <typename Struct>
const Struct* find_in_chain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Struct*>(link);
}

// The loader's VkLayerInstanceCreateInfo or VkLayerDeviceCreateInfo for `function`, or null. The
// loader expects each layer to edit it.
template <typename Struct, typename Function>
Struct* find_loader_info(const void* chain, VkStructureType type, Function function) {
  const auto* info = find_in_chain<Struct>(chain, type);
  while (info != nullptr && info->function != function) {
    info = find_in_chain<Struct>(info->pNext, type);
  }
  return const_cast<Struct*>(info);
}

// Without what would not fit into a record.
inline std::string_view label_text(const VkDebugUtilsLabelEXT& label) {
  constexpr size_t kMostBytes = 255;
  if (label.pLabelName == nullptr) return {};
  return {label.pLabelName, strnlen(label.pLabelName, kMostBytes)};
}

// VkPipelineCreateFlags2CreateInfo, which older headers lack, replaces the create info's flags.
template <typename Info>
uint64_t flags_of(const Info& info) {
  struct WideFlags {
    VkStructureType type;
    const void* next;
    uint64_t flags;
  };
  const auto* wide = find_in_chain<WideFlags>(info.pNext, static_cast<VkStructureType>(1000470005));
  return wide != nullptr ? wide->flags : info.flags;
}

inline std::string_view name_in(const VkDebugUtilsObjectNameInfoEXT* info) {
  constexpr size_t kMostBytes = 1024;
  if (info == nullptr || info->pObjectName == nullptr) return {};
  return {info->pObjectName, strnlen(info->pObjectName, kMostBytes)};
}

// The extensions of a VkInstanceCreateInfo or VkDeviceCreateInfo, and `extra` unless that is null.
template <typename CreateInfo>
std::vector<const char*> with_extension(const CreateInfo& info, const char* extra) {
  std::vector<const char*> names(info.ppEnabledExtensionNames,
                                 info.ppEnabledExtensionNames + info.enabledExtensionCount);
  if (extra != nullptr && std::count(names.begin(), names.end(), std::string_view(extra)) == 0) {
    names.push_back(extra);
  }
  return names;
}

}  // namespace framelens::vulkan
