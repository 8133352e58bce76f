add_executable(framelens
  main.cpp arguments.cpp capture_input.cpp commands.cpp event_arguments.cpp frame_arguments.cpp
  gpu_arguments.cpp live_viewer.cpp output.cpp overlay_arguments.cpp record_arguments.cpp session_output.cpp
  system_arguments.cpp values.cpp
  command_check.cpp
  command_completion.cpp
  command_diff.cpp
  command_doctor.cpp
  command_export.cpp
  command_import.cpp
  command_man.cpp
  command_mc.cpp
  command_merge.cpp
  command_overlay.cpp
  command_record.cpp
  command_report.cpp
  command_session.cpp
  command_shader.cpp
  command_shader_analyze.cpp
  command_shader_diff.cpp
  command_shader_occupancy.cpp
  command_shader_targets.cpp
  command_tracelog.cpp
  command_validate.cpp
  command_view.cpp)
framelens_compile_in_batches(framelens)
framelens_publish_headers(framelens PRIVATE)
target_link_libraries(framelens PRIVATE CLI11::CLI11
  framelens_analysis
  framelens_analyzer
  framelens_convert
  framelens_exports
  framelens_merge
  framelens_record
  framelens_regress
  framelens_serve
  framelens_session
  framelens_shader_core
  framelens_shader_driver)
# It runs once, and optimising it takes longer than compiling the rest of this folder.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)
