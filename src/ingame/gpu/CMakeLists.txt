# What the Vulkan layer, the OpenGL preload and the SDK's markers share. Each compiles these sources
# itself, against its own copy of the runtime.
add_library(framelens_gpu INTERFACE)
framelens_publish_headers(framelens_gpu INTERFACE)
target_sources(framelens_gpu INTERFACE
  ${CMAKE_CURRENT_SOURCE_DIR}/gpu_clock.cpp ${CMAKE_CURRENT_SOURCE_DIR}/reporting.cpp)
# The SDK has no use for this one.
add_library(framelens_gpu_overlay INTERFACE)
target_sources(framelens_gpu_overlay INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/overlay_link.cpp)

framelens_unit_tests(gpu SOURCES driver_key_test.cpp gpu_clock_test.cpp gpu_clock.cpp)
if(TARGET gpu_test)
  framelens_publish_headers(gpu_test PRIVATE)
endif()
