framelens_module(analysis
  SOURCES bottleneck.cpp call_tree.cpp frame_stats.cpp query.cpp render_csv.cpp render_json.cpp
          render_text.cpp sample_counts.cpp source_status.cpp thread_time.cpp zone_totals.cpp
          views.cpp view_counters.cpp view_frames.cpp view_gpu.cpp view_marks.cpp view_modules.cpp
          view_processes.cpp view_samples.cpp view_sources.cpp view_summary.cpp view_switches.cpp
          view_threads.cpp view_zones.cpp
  USES framelens_model
  PRIVATE_USES nlohmann_json::nlohmann_json
  TESTS render_test.cpp views_test.cpp)
