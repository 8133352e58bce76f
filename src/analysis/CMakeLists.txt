framelens_module(analysis
  SOURCES bottleneck.cpp call_tree.cpp frame_stats.cpp query.cpp render_csv.cpp render_json.cpp
          render_text.cpp sample_counts.cpp source_status.cpp thread_time.cpp zone_totals.cpp
          views.cpp view_counters.cpp view_frames.cpp view_gpu.cpp view_marks.cpp view_modules.cpp
          view_processes.cpp view_samples.cpp view_sources.cpp view_summary.cpp view_switches.cpp
          view_threads.cpp view_zones.cpp
          gpu_doubts.cpp gpu_names.cpp gpu_status.cpp gpu_totals.cpp view_gpu_spans.cpp view_gpu_tree.cpp
          view_milestones.cpp pipeline_totals.cpp view_pipelines.cpp
          call_graph.cpp function_totals.cpp hook_status.cpp inline_weights.cpp tree_order.cpp
          view_callgraph.cpp view_functions.cpp view_inlines.cpp
          counter_series.cpp event_filter.cpp event_keys.cpp field_path.cpp view_events.cpp
          region_selection.cpp selection.cpp view_regions.cpp
          view_interrupts.cpp view_waits.cpp
          shader_listing.cpp shader_totals.cpp view_shaders.cpp
          view_waves.cpp wave_profile.cpp wave_text.cpp
          code_owner.cpp view_files.cpp view_hitches.cpp overlay_cost.cpp uninstrumented.cpp
          hitches/activity.cpp hitches/cause.cpp hitches/culprits.cpp hitches/evidence.cpp
          hitches/explainer.cpp hitches/gpu_activity.cpp hitches/slow_frames.cpp hitches/story.cpp
          hitches/wait_sources.cpp
  USES framelens_model framelens_regions framelens_shader_core
  PRIVATE_USES framelens_waves nlohmann_json::nlohmann_json
  TESTS call_graph_test.cpp gpu_views_test.cpp region_views_test.cpp render_test.cpp views_test.cpp)
