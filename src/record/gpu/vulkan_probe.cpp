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

Finding describe_device(const Instance& instance, VkPhysicalDevice device) {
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
  const std::string name = properties.deviceName;
  if (std::none_of(families.begin(), families.end(),
                   [](const auto& family) { return family.timestampValidBits > 0; })) {
    return {"gpu timing", Health::kMissing,
            name + " has no timestamps, so only its frames are recorded"};
  }
  if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) {
    return {"gpu timing", Health::kLimited,
            name +
                " is a software driver: counts are exact, but time may be charged to a "
                "neighbouring pass"};
  }
  if (std::none_of(extensions.begin(), extensions.end(), [](const auto& extension) {
        return std::string_view(extension.extensionName).ends_with("_calibrated_timestamps");
      })) {
    return {"gpu timing", Health::kLimited,
            name +
                " lacks calibrated timestamps, so its work is placed on the CPU's clock by "
                "estimate; a newer driver may have them"};
  }
  return {"gpu timing", Health::kOk, name + " has calibrated timestamps"};
}

std::vector<Finding> probe_here() {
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
  std::vector<Finding> findings{{"vulkan", Health::kOk, "the loader takes the framelens layer"}};
  if (!enabled) {
    findings[0] = {"vulkan", Health::kMissing, enabled.error().message};
  } else if (!loaded) {
    findings[0] = {
        "vulkan", Health::kMissing,
        "the loader did not take the framelens layer: run with VK_LOADER_DEBUG=layer to see why"};
  }
  for (VkPhysicalDevice device : devices) findings.push_back(describe_device(instance, device));
  return findings;
}

}  // namespace

std::vector<Finding> probe_vulkan() {
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0)
    return {{"vulkan", Health::kMissing, "cannot start a process: " + errno_text(errno)}};
  if (child == 0) {
    alarm(kTimeLimitS);
    dup2(STDERR_FILENO, STDOUT_FILENO);  // Other layers print there.
    for (const Finding& finding : probe_here()) {
      (void)write_all(ends[1],
                      fmt::format("{}\t{}\t{}\n", finding.topic, static_cast<int>(finding.health),
                                  printable(finding.text)));
    }
    _exit(0);
  }
  close(ends[1]);
  const auto answer = read_all(UniqueFd(ends[0]).get());
  waitpid(child, nullptr, 0);

  std::vector<Finding> findings;
  for (const std::string_view line : split(answer ? std::string_view(*answer) : "", '\n')) {
    const auto fields = split(line, '\t');
    if (fields.size() != 3) continue;
    findings.push_back({std::string(fields[0]),
                        static_cast<Health>(parse_number<int>(fields[1]).value_or(0)),
                        std::string(fields[2])});
  }
  if (findings.empty()) {
    return {{"vulkan", Health::kMissing,
             "a driver or layer crashed or hung: see whether vulkaninfo works"}};
  }
  return findings;
}

}  // namespace framelens::record
