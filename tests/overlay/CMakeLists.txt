pkg_check_modules(gl REQUIRED IMPORTED_TARGET gl egl x11)
pkg_check_modules(xcb REQUIRED IMPORTED_TARGET xcb)

add_executable(overlay_vulkan vulkan_puppet.cpp)
target_link_libraries(overlay_vulkan PRIVATE vulkan_test_device PkgConfig::xcb framelens::framelens)

add_executable(overlay_gl gl_puppet.cpp)
target_link_libraries(overlay_gl PRIVATE gl_stage)

set_target_properties(overlay_vulkan overlay_gl PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)

foreach(name overlay_command overlay_content overlay_gl overlay_vulkan)
  framelens_end_to_end_test(${name})
endforeach()
