find_program(FRAMELENS_GLSLANG glslangValidator REQUIRED)
pkg_check_modules(xcb REQUIRED IMPORTED_TARGET xcb)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
foreach(shader mix.comp cover.vert tint.frag)
  add_custom_command(OUTPUT ${generated}/${shader}.inc DEPENDS ${shader}
    COMMAND ${FRAMELENS_GLSLANG} --quiet -V -x -o ${generated}/${shader}.inc
            ${CMAKE_CURRENT_SOURCE_DIR}/${shader})
  list(APPEND shaders ${generated}/${shader}.inc)
endforeach()

add_library(vulkan_test_device STATIC canvas.cpp gpu.cpp ${shaders})
target_include_directories(vulkan_test_device PRIVATE ${generated} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(vulkan_test_device PUBLIC Vulkan::Vulkan)

add_executable(vulkan_workloads workloads.cpp)
target_link_libraries(vulkan_workloads PRIVATE vulkan_test_device PkgConfig::xcb Threads::Threads)

add_executable(vulkan_draws draw_workloads.cpp)
target_link_libraries(vulkan_draws PRIVATE vulkan_test_device)

add_executable(vulkan_dump_rows dump_rows.cpp)
target_link_libraries(vulkan_dump_rows PRIVATE framelens_capture)

set_target_properties(vulkan_workloads vulkan_draws vulkan_dump_rows PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)

framelens_end_to_end_test(vulkan_layer)
framelens_end_to_end_test(vulkan_counts)
framelens_end_to_end_test(vulkan_programs)
if(FRAMELENS_EXAMPLES)
  framelens_end_to_end_test(vulkan_example)
endif()
