add_subdirectory(programs)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/vulkan)
  add_subdirectory(vulkan)
endif()

foreach(name command_line failure install lifetime samples sdk)
  framelens_end_to_end_test(${name})
endforeach()
