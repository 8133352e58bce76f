if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/vulkan)
  add_subdirectory(vulkan)
endif()
