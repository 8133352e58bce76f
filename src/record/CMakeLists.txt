framelens_module(record
  SOURCES client.cpp description.cpp diagnosis.cpp flight_recorder.cpp
          game_process.cpp mapped_image.cpp
          output_file.cpp overlay_host.cpp perf_buffer.cpp perf_collector.cpp perf_events.cpp preload.cpp
          process_tracker.cpp recorder.cpp ring_collector.cpp ring_decoder.cpp sdk_finder.cpp
          session_socket.cpp setup.cpp
          signals.cpp site_catalog.cpp stack_table.cpp status_line.cpp
          stop_policy.cpp symbol_worker.cpp tick_clock.cpp
  USES framelens_base framelens_events framelens_excerpt framelens_overlay
  PRIVATE_USES framelens_wire framelens_capture framelens_binary framelens_patch Vulkan::Headers
               ${CMAKE_DL_LIBS}
  TESTS ring_decoder_test.cpp)
add_subdirectory(events)
add_subdirectory(gpu)
add_subdirectory(hooks)
add_subdirectory(shaders)
add_subdirectory(stacks)
add_subdirectory(system)
add_subdirectory(waves)
if(FRAMELENS_TESTS)
  target_link_libraries(record_test PRIVATE framelens_model)
endif()
target_compile_definitions(framelens_record PUBLIC FRAMELENS_VERSION="${PROJECT_VERSION}")
