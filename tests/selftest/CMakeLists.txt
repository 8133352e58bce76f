# Tests of the driver self-test.
add_test(NAME e2e.fill_cache
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/fill_cache.py)
set_tests_properties(e2e.fill_cache PROPERTIES FIXTURES_SETUP tested_drivers RUN_SERIAL ON
  ENVIRONMENT "FRAMELENS_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")

framelens_end_to_end_test(self_test)
framelens_end_to_end_test(self_test_failure)
set_tests_properties(e2e.self_test PROPERTIES RUN_SERIAL ON)
