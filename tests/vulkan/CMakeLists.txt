find_program(FRAMELENS_GLSLANG glslangValidator REQUIRED)
pkg_check_modules(xcb REQUIRED IMPORTED_TARGET xcb)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/mix.comp.inc DEPENDS mix.comp
  COMMAND ${FRAMELENS_GLSLANG} --quiet -V -x -o ${generated}/mix.comp.inc
          ${CMAKE_CURRENT_SOURCE_DIR}/mix.comp)

add_executable(vulkan_workloads gpu.cpp workloads.cpp ${generated}/mix.comp.inc)
target_include_directories(vulkan_workloads PRIVATE ${generated})
target_link_libraries(vulkan_workloads PRIVATE Vulkan::Vulkan PkgConfig::xcb Threads::Threads)

add_executable(vulkan_dump_rows dump_rows.cpp)
target_link_libraries(vulkan_dump_rows PRIVATE framelens_capture)

set_target_properties(vulkan_workloads vulkan_dump_rows PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)

framelens_end_to_end_test(vulkan_layer)
if(FRAMELENS_EXAMPLES)
  framelens_end_to_end_test(vulkan_example)
endif()
