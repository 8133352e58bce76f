# One program holds every target. With FRAMELENS_FUZZ it is libFuzzer's, and otherwise it replays.
add_executable(framelens_fuzz
  binary_target.cpp capture_target.cpp import_targets.cpp rings_target.cpp settings_target.cpp
  shader_targets.cpp targets.cpp xml_targets.cpp)
framelens_compile_in_batches(framelens_fuzz)
target_link_libraries(framelens_fuzz PRIVATE
  framelens_binary framelens_convert framelens_exports framelens_merge framelens_patch
  framelens_record framelens_regress framelens_selftest_plan framelens_shader_counters framelens_shader_front
  framelens_shader_isa framelens_timeline framelens_wire)
set_target_properties(framelens_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
if(FRAMELENS_FUZZ)
  target_compile_definitions(framelens_fuzz PRIVATE FRAMELENS_LIBFUZZER)
  target_link_options(framelens_fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_sources(framelens_fuzz PRIVATE replay.cpp)
  framelens_end_to_end_test(corpus)
endif()
