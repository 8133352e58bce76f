framelens_module(model
  SOURCES call_loader.cpp calls.cpp column.cpp event_loader.cpp frames.cpp gpu_loader.cpp gpu_trust.cpp
          lane_filler.cpp load.cpp nester.cpp pipelines.cpp profile_loader.cpp span_loader.cpp system_loader.cpp
          wave_loader.cpp
  USES framelens_capture framelens_events)
