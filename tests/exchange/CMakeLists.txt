foreach(name export import_chrome import_etl import_files import_frame_logs import_perf)
  framelens_end_to_end_test(${name})
endforeach()
