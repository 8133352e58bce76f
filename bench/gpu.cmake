include(${PROJECT_SOURCE_DIR}/tests/vulkan/test_device.cmake)
add_executable(submit_loop submit_loop.cpp)
target_link_libraries(submit_loop PRIVATE vulkan_test_device)
