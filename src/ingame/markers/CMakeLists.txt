# The SDK's GPU milestone markers. They use the headers of Vulkan and OpenGL, and link neither.
target_sources(framelens_sdk PRIVATE
  gl_context.cpp gl_device.cpp marker_set.cpp milestones.cpp problems.cpp results.cpp timing.cpp
  vulkan_device.cpp vulkan_objects.cpp)
framelens_publish_headers(framelens_sdk PRIVATE)
target_link_libraries(framelens_sdk PRIVATE framelens_gpu Vulkan::Headers)
# Type information would bring in the C++ runtime, which allocates when it is loaded.
target_compile_options(framelens_sdk PRIVATE -fno-rtti)

framelens_unit_tests(markers SOURCES timing_test.cpp timing.cpp)
if(TARGET markers_test)
  framelens_publish_headers(markers_test PRIVATE)
  target_include_directories(markers_test PRIVATE ${PROJECT_SOURCE_DIR}/include)
endif()
