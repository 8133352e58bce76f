framelens_module(analyzer
  SOURCES
    # What to compile
    budget.cpp captured.cpp list_file.cpp macros.cpp plan.cpp settings.cpp
    # Compiling
    analyze.cpp batch.cpp compiler.cpp figures.cpp progress_bar.cpp store.cpp
    # Results
    code_object.cpp output_names.cpp outputs.cpp report.cpp row.cpp verdict.cpp
    # Two runs
    diff.cpp pairing.cpp saved_run.cpp
  USES framelens_analysis framelens_shader_driver framelens_shader_front framelens_shader_isa
  PRIVATE_USES framelens_binary nlohmann_json::nlohmann_json PkgConfig::xxhash PkgConfig::zstd
  TESTS figures_test.cpp store_test.cpp)
