// The entry point, instances, and the look-up of hooks.
#include <vulkan/vk_layer.h>

#include <cstdio>
#include <cstdlib>

#include "driver.h"

namespace fake {
namespace {

// Never destroyed, since other threads may call while the process exits.
template <typename Owner>
Table<const void*, Owner>& all() {
  static auto* const table = new Table<const void*, Owner>();
  return *table;
}

const Hook* find_hook(std::string_view name) {
  static const auto* const hooks = [] {
    auto* by_name = new std::map<std::string_view, Hook>();
    for (const auto list : {clock_hooks, command_hooks, device_hooks, physical_hooks, query_hooks,
                            queue_hooks, stand_in_hooks}) {
      for (const Hook& hook : list()) by_name->emplace(hook.name, hook);
    }
    return by_name;
  }();
  auto found = hooks->find(name);
  if (found == hooks->end() && (name.ends_with("KHR") || name.ends_with("EXT"))) {
    found = hooks->find(name.substr(0, name.size() - 3));
  }
  return found != hooks->end() ? &found->second : nullptr;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* handle) {
  constexpr VkStructureType kType = VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO;
  const auto* chain = find_in_chain<VkLayerInstanceCreateInfo>(info->pNext, kType);
  while (chain->function != VK_LAYER_LINK_INFO) {
    chain = find_in_chain<VkLayerInstanceCreateInfo>(chain->pNext, kType);
  }
  if (chain->u.pLayerInfo->pNext != nullptr) give_up("another layer lies beneath this one");
  Instance instance{.get = chain->u.pLayerInfo->pfnNextGetInstanceProcAddr};
  const VkResult result = NEXT(instance, vkCreateInstance)(info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  instance.handle = *handle;
  for (const Hook& hook : physical_hooks()) {
    for (const char* suffix : {"", "KHR"}) {
      const std::string name = std::string(hook.name) + suffix;
      instance.beneath[name] = instance.get(*handle, name.c_str());
    }
  }
  instance_of(*handle) = instance;
  return result;
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice handle, const char* name) {
  if (std::string_view(name) == "vkGetDeviceProcAddr") {
    return reinterpret_cast<PFN_vkVoidFunction>(get_device_proc_addr);
  }
  const Device& device = device_of(handle);
  const Hook* hook = find_hook(name);
  if (hook != nullptr && !hook->extension.empty()) {
    return device.extensions.contains(hook->extension) ? hook->function : nullptr;
  }
  const PFN_vkVoidFunction next = device.find(name);
  return hook != nullptr && next != nullptr ? hook->function : next;
}

PFN_vkVoidFunction get_instance_proc_addr(VkInstance handle, const char* text) {
  const std::string_view name = text;
  for (const Hook& hook :
       {HOOK(vkGetInstanceProcAddr, get_instance_proc_addr),
        HOOK(vkGetDeviceProcAddr, get_device_proc_addr), HOOK(vkCreateInstance, create_instance)}) {
    if (hook.name == name) return hook.function;
  }
  if (const Hook* hook = find_hook(name)) return hook->function;
  return handle != VK_NULL_HANDLE ? instance_of(handle).find(text) : nullptr;
}

}  // namespace

void misuse(const std::string& text) {
  std::fprintf(stderr, "fake driver: misuse: %s\n", text.c_str());
}

void give_up(const std::string& text) {
  std::fprintf(stderr, "fake driver: %s\n", text.c_str());
  std::abort();
}

Instance& instance_of(const void* handle) { return all<Instance>()[key_of(handle)]; }
Device& device_of(const void* handle) { return all<Device>()[key_of(handle)]; }
void forget_device(const void* key) { all<Device>().erase(key); }

}  // namespace fake

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): Khronos names it otherwise.
extern "C" [[gnu::visibility("default")]] VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* interface) {
  interface->loaderLayerInterfaceVersion = 2;
  interface->pfnGetInstanceProcAddr = fake::get_instance_proc_addr;
  interface->pfnGetDeviceProcAddr = fake::get_device_proc_addr;
  interface->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
