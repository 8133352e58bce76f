// Reads the GPU's clock beside the CPU's, through VK_KHR_calibrated_timestamps or its EXT twin.
#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>

#include "ingame/gpu/gpu_clock.h"

namespace framelens::vulkan {

// For one thread at a time.
class Calibrator {
 public:
  // `read` is null where the driver cannot calibrate.
  Calibrator(VkDevice device, PFN_vkGetCalibratedTimestampsEXT read, uint32_t valid_bits,
             double nominal_ns_per_tick);

  // A calibration so recent that drift since then does not matter. Most calls reuse the last one.
  std::optional<gpu::Calibration> recent(int64_t time_ns);

 private:
  std::optional<gpu::Calibration> sample() const;

  VkDevice device_;
  PFN_vkGetCalibratedTimestampsEXT read_;
  uint64_t mask_;
  double nominal_ns_per_tick_;
  double ns_per_tick_;
  std::optional<gpu::Calibration> latest_;
  std::optional<gpu::Calibration> rate_base_;
};

}  // namespace framelens::vulkan
