# Linked into games too, so it uses nothing but libc. Sanitizers see it through its test.
set(sources channel.cpp ring_writer.cpp runtime_folder.cpp)
add_library(framelens_wire STATIC ${sources})
framelens_publish_headers(framelens_wire PUBLIC)
set_target_properties(framelens_wire PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_compile_options(framelens_wire PRIVATE -fno-exceptions)
framelens_unit_tests(wire SOURCES ring_test.cpp ${sources} USES framelens_wire Threads::Threads)

# The rings are the one place where the game and the recorder meet without a lock, so every build
# also runs their test under ThreadSanitizer.
if(FRAMELENS_TESTS AND NOT FRAMELENS_SANITIZE)
  add_executable(wire_tsan_test ring_test.cpp ${sources})
  framelens_compile_in_batches(wire_tsan_test)
  target_link_libraries(wire_tsan_test PRIVATE framelens_wire Threads::Threads GTest::gtest_main)
  target_compile_options(wire_tsan_test PRIVATE -O1 -fsanitize=thread)
  target_link_options(wire_tsan_test PRIVATE -fsanitize=thread)
  set_target_properties(wire_tsan_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/unit)
  add_test(NAME wire.under_tsan COMMAND wire_tsan_test)
  # GCC 12's runtime cannot start under some kernels' address randomisation.
  set_tests_properties(wire.under_tsan PROPERTIES SKIP_REGULAR_EXPRESSION "unexpected memory mapping")
endif()
