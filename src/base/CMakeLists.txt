framelens_module(base
  SOURCES file.cpp process.cpp text.cpp
  USES fmt::fmt Threads::Threads
  TESTS process_test.cpp text_test.cpp)
