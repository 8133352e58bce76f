#include "record/gpu/vulkan_probe.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include <algorithm>
#include <array>

#include "base/process.h"
#include "base/text.h"
#include "ingame/gpu/driver_key.h"
#include "record/game_process.h"

namespace framelens::record {
namespace {

constexpr unsigned kTimeLimitS = 30;

// For Vulkan's convention of asking for the count first.
template <typename Item, typename Call>
std::vector<Item> list_of(const Call& call) {
  uint32_t count = 0;
  call(&count, static_cast<Item*>(nullptr));
  std::vector<Item> items(count);
  call(&count, items.data());
  items.resize(count);
  return items;
}

struct Instance {
  template <typename Function>
  Function get(const char* name) const {
    return reinterpret_cast<Function>(lookup(handle, name));
  }
  PFN_vkGetInstanceProcAddr lookup;
  VkInstance handle = nullptr;
};

VulkanProbe::Device describe_device(const Instance& instance, VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties{};
  instance.get<PFN_vkGetPhysicalDeviceProperties>("vkGetPhysicalDeviceProperties")(device,
                                                                                   &properties);
  const auto families = list_of<VkQueueFamilyProperties>([&](auto... list) {
    instance.get<PFN_vkGetPhysicalDeviceQueueFamilyProperties>(
        "vkGetPhysicalDeviceQueueFamilyProperties")(device, list...);
  });
  const auto extensions = list_of<VkExtensionProperties>([&](auto... list) {
    instance.get<PFN_vkEnumerateDeviceExtensionProperties>("vkEnumerateDeviceExtensionProperties")(
        device, nullptr, list...);
  });
  return {std::string(gpu::vulkan_driver_key(properties).view()), printable(properties.deviceName),
          std::ranges::any_of(families,
                              [](const auto& family) { return family.timestampValidBits > 0; }),
          std::ranges::any_of(extensions, [](const auto& extension) {
            return std::string_view(extension.extensionName).ends_with("_calibrated_timestamps");
          })};
}

VulkanProbe probe_here() {
  Environment environment = current_environment();
  const std::string prefix = install_prefix();
  const Status enabled = enable_vulkan_layer(prefix, environment);
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);

  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  void* lookup = loader != nullptr ? dlsym(loader, "vkGetInstanceProcAddr") : nullptr;
  if (lookup == nullptr)
    return {{"vulkan", Health::kMissing, "there is no Vulkan loader: install libvulkan1"}};
  Instance instance{reinterpret_cast<PFN_vkGetInstanceProcAddr>(lookup)};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  std::vector<VkPhysicalDevice> devices;
  if (instance.get<PFN_vkCreateInstance>("vkCreateInstance")(&info, nullptr, &instance.handle) ==
      VK_SUCCESS) {
    devices = list_of<VkPhysicalDevice>([&](auto... list) {
      instance.get<PFN_vkEnumeratePhysicalDevices>("vkEnumeratePhysicalDevices")(instance.handle,
                                                                                 list...);
    });
  }
  if (devices.empty()) {
    return {{"vulkan", Health::kMissing,
             "no Vulkan driver works: install your GPU's, or mesa-vulkan-drivers, which has a "
             "software one"}};
  }

  const std::vector<MemoryMapping> mappings = code_mappings_of(getpid());
  const bool loaded =
      std::any_of(mappings.begin(), mappings.end(), [&](const MemoryMapping& mapping) {
        return mapping.path.starts_with(prefix + "/lib/framelens/");
      });
  VulkanProbe probe{{"vulkan", Health::kOk, "the loader takes the framelens layer"}};
  if (!enabled) {
    probe.loader = {"vulkan", Health::kMissing, enabled.error().message};
  } else if (!loaded) {
    probe.loader = {
        "vulkan", Health::kMissing,
        "the loader did not take the framelens layer: run with VK_LOADER_DEBUG=layer to see why"};
  }
  for (VkPhysicalDevice device : devices)
    probe.devices.push_back(describe_device(instance, device));
  return probe;
}

std::string lines_of(const VulkanProbe& probe) {
  std::string text =
      fmt::format("{}\t{}\n", static_cast<int>(probe.loader.health), printable(probe.loader.text));
  for (const VulkanProbe::Device& device : probe.devices) {
    text += fmt::format("{}\t{:d}\t{:d}\t{}\n", device.name, device.has_timestamps,
                        device.calibrated, device.key);
  }
  return text;
}

VulkanProbe from_lines(std::string_view text) {
  VulkanProbe probe{{"vulkan", Health::kMissing,
                     "a driver or layer crashed or hung: see whether vulkaninfo works"}};
  for (const std::string_view line : split(text, '\n')) {
    const auto fields = split(line, '\t');
    if (fields.size() == 2) {
      probe.loader.health = static_cast<Health>(parse_number<int>(fields[0]).value_or(0));
      probe.loader.text = fields[1];
    } else if (fields.size() == 4) {
      probe.devices.push_back(
          {std::string(fields[3]), std::string(fields[0]), fields[1] == "1", fields[2] == "1"});
    }
  }
  return probe;
}

}  // namespace

VulkanProbe probe_vulkan() {
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0)
    return {{"vulkan", Health::kMissing, "cannot start a process: " + errno_text(errno)}};
  if (child == 0) {
    alarm(kTimeLimitS);
    dup2(STDERR_FILENO, STDOUT_FILENO);  // Other layers print there.
    (void)write_all(ends[1], lines_of(probe_here()));
    _exit(0);
  }
  close(ends[1]);
  const auto answer = read_all(UniqueFd(ends[0]).get());
  waitpid(child, nullptr, 0);
  return from_lines(answer ? *answer : "");
}

}  // namespace framelens::record
