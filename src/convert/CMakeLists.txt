pkg_check_modules(libarchive REQUIRED IMPORTED_TARGET libarchive)

framelens_module(convert
  SOURCES archive.cpp builder.cpp chrome_events.cpp chrome_json.cpp csv_table.cpp frame_log.cpp
          import.cpp mangohud.cpp perf_script.cpp presentmon.cpp rocprof_csv.cpp rocprof_json.cpp
          umr_profile.cpp umr_text.cpp umr_waves.cpp v8_profile.cpp wave_samples.cpp
          etl/etl.cpp etl/kernel.cpp etl/lz77.cpp etl/providers.cpp etl/records.cpp
          etl/self_describing.cpp
  USES framelens_base
  PRIVATE_USES framelens_binary framelens_capture framelens_events framelens_merge framelens_model
               framelens_waves nlohmann_json::nlohmann_json PkgConfig::libarchive PkgConfig::re2)
