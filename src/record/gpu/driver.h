// A GPU driver, and how to get it.
#pragma once

#include <string>

#include "capture/gpu_vocabulary.h"
#include "record/gpu/vulkan_environment.h"

namespace framelens::record {

struct Driver {
  std::string key;  // Empty for the API's default driver.
  capture::GpuApi api;
  Environment variables;  // Those of wire::kDriverVariables that choose it.
};

}  // namespace framelens::record
