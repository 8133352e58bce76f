framelens_module(model
  SOURCES frames.cpp load.cpp profile_loader.cpp span_loader.cpp
  USES framelens_capture)
