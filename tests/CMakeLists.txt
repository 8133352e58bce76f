add_subdirectory(programs)
add_subdirectory(vulkan)

foreach(name command_line failure format install lifetime samples sdk)
  framelens_end_to_end_test(${name})
endforeach()
