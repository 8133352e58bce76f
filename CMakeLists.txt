cmake_minimum_required(VERSION 3.22)
project(framelens VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Tells why a game's frame was slow")

option(FRAMELENS_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FRAMELENS_EXAMPLES "Build the example game" ${PROJECT_IS_TOP_LEVEL})
option(FRAMELENS_BENCHMARKS "Build the benchmark programs" OFF)
set(FRAMELENS_SANITIZE "" CACHE STRING "A value for -fsanitize=")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/modules.cmake)

# A folder may use only those above it.
add_subdirectory(src/base)
add_subdirectory(src/wire)
add_subdirectory(src/ingame/runtime)
add_subdirectory(src/ingame/vulkan)
add_subdirectory(src/capture)
add_subdirectory(src/binary)
add_subdirectory(src/model)
add_subdirectory(src/analysis)
add_subdirectory(src/record)
add_subdirectory(src/cli)

if(FRAMELENS_EXAMPLES)
  add_subdirectory(examples)
endif()
if(FRAMELENS_TESTS)
  add_subdirectory(tests)
endif()
if(FRAMELENS_BENCHMARKS)
  add_subdirectory(bench)
endif()
