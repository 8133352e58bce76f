add_library(offscreen MODULE layer.cpp)
target_compile_definitions(offscreen PRIVATE VK_NO_PROTOTYPES)
target_compile_options(offscreen PRIVATE -O0)
target_link_libraries(offscreen PRIVATE Vulkan::Headers)
target_link_options(offscreen PRIVATE LINKER:-z,nodelete)
set_target_properties(offscreen PROPERTIES CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/layer)
configure_file(offscreen.json layer/offscreen.json COPYONLY)
