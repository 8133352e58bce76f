// Text that tells one build of a driver, on one model of GPU, from any other. The results of the
// driver self-test are kept under it.
#pragma once

#include "ingame/gpu/text.h"

namespace framelens::gpu {

using DriverKey = Text<400>;

// `device` is a VkPhysicalDeviceProperties.
template <typename Properties>
DriverKey vulkan_driver_key(const Properties& device) {
  DriverKey key;
  key << "Vulkan " << std::string_view(device.deviceName) << " ";
  key.add_hex(device.vendorID, 8) << ":";
  key.add_hex(device.deviceID, 8) << " " << device.driverVersion << " ";
  for (const uint8_t byte : device.pipelineCacheUUID) key.add_hex(byte, 2);
  return key;
}

// From GL_RENDERER and GL_VERSION. The version of OpenGL itself, and the profile, depend on what
// the game asked for, and are left out: "4.5 (Core Profile) Mesa 22.3.6" gives "Mesa 22.3.6".
inline DriverKey gl_driver_key(std::string_view renderer, std::string_view version) {
  const auto skip_past = [&](size_t place) {
    if (place != std::string_view::npos) version.remove_prefix(place + 1);
  };
  skip_past(version.find(' ', version.find_first_of("0123456789")));
  for (const std::string_view profile :
       {"(Core Profile) ", "(Compatibility Profile) ", "Core Profile Context ",
        "Compatibility Profile Context "}) {
    if (version.starts_with(profile)) version.remove_prefix(profile.size());
  }
  DriverKey key;
  return key << "OpenGL " << renderer << " " << version;
}

}  // namespace framelens::gpu
