add_library(framelens_vulkan MODULE
  batch_reader.cpp batch_timer.cpp block_pool.cpp calibrator.cpp chain_copy.cpp collector.cpp
  command_hooks.cpp counting_features.cpp device_hooks.cpp dispatch_hooks.cpp draw_hooks.cpp
  group_size.cpp
  heap_counters.cpp layer.cpp notes.cpp object_hooks.cpp objects.cpp overlay_copier.cpp
  overlays.cpp pass_hooks.cpp
  pipeline_log.cpp pipelines.cpp present_hooks.cpp probes.cpp profile_features.cpp queue.cpp
  recording.cpp shader_counters.cpp shader_profiler.cpp
  state_text.cpp submit_hooks.cpp transfer_hooks.cpp wait_hooks.cpp work_names.cpp)
framelens_compile_in_batches(framelens_vulkan)
framelens_publish_headers(framelens_vulkan PRIVATE)
framelens_injected_library(framelens_vulkan ${CMAKE_CURRENT_SOURCE_DIR}/layer.map)
target_link_libraries(framelens_vulkan PRIVATE framelens_runtime framelens_gpu framelens_gpu_overlay)
target_compile_definitions(framelens_vulkan PRIVATE VK_NO_PROTOTYPES)
set_target_properties(framelens_vulkan PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/framelens)

# No loader searches this folder until `framelens record` tells it to.
set(manifest_folder share/framelens/vulkan/implicit_layer.d)
configure_file(framelens.json ${PROJECT_BINARY_DIR}/${manifest_folder}/framelens.json COPYONLY)

# The manifest names the library by a relative path, so neither folder follows GNUInstallDirs.
install(TARGETS framelens_vulkan LIBRARY DESTINATION lib/framelens)
install(FILES framelens.json DESTINATION ${manifest_folder})

framelens_unit_tests(vulkan SOURCES group_size_test.cpp group_size.cpp)
if(TARGET vulkan_test)
  framelens_publish_headers(vulkan_test PRIVATE)
endif()
