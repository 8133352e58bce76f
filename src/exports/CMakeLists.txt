framelens_module(exports
  SOURCES chrome_json.cpp export.cpp folded.cpp html_report.cpp perfetto.cpp pictures.cpp pprof.cpp
          stack_tree.cpp trace.cpp
  USES framelens_analysis
  PRIVATE_USES framelens_timeline PkgConfig::deflate)
