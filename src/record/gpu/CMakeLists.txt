# The part of the recorder that is about GPUs.
target_sources(framelens_record PRIVATE
  driver_trust.cpp gpu_decoder.cpp gpu_environment.cpp vulkan_environment.cpp vulkan_probe.cpp)
