framelens_module(base
  SOURCES csv.cpp file.cpp process.cpp subprocess.cpp text.cpp text_file.cpp
  USES fmt::fmt Threads::Threads
  TESTS process_test.cpp subprocess_test.cpp text_test.cpp text_file_test.cpp)
