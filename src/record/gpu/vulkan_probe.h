// Tries Vulkan as a recorded game would meet it.
#pragma once

#include <vector>

#include "record/diagnosis.h"

namespace framelens::record {

struct VulkanProbe {
  struct Device {
    std::string key;
    std::string name;
    bool has_timestamps;
    bool calibrated;
  };

  Finding loader;  // Whether it has a driver, and takes the layer.
  std::vector<Device> devices;
};

// Runs in a child process, since a driver may crash or hang. Needs this process to have one thread.
VulkanProbe probe_vulkan();

}  // namespace framelens::record
