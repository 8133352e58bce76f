# The programs that bench/run measures.

pkg_check_modules(lttng REQUIRED IMPORTED_TARGET lttng-ust)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_executable(zone_loop zone_loop.cpp)
target_link_libraries(zone_loop PRIVATE framelens::framelens)

add_executable(irregular_zones irregular_zones.cpp)
target_link_libraries(irregular_zones PRIVATE framelens::framelens)

add_executable(many_threads many_threads.cpp)
target_link_libraries(many_threads PRIVATE framelens::framelens Threads::Threads)

add_executable(lttng_loop lttng_loop.cpp)
target_include_directories(lttng_loop PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(lttng_loop PRIVATE PkgConfig::lttng ${CMAKE_DL_LIBS})

add_executable(event_loop event_loop.cpp)
framelens_add_manifest(event_loop event_loop.man)

add_executable(call_loop call_loop.cpp)

add_executable(region_events region_events.cpp)
framelens_add_manifest(region_events ${PROJECT_SOURCE_DIR}/examples/regions/engine.man)

add_executable(long_capture long_capture.cpp)
target_link_libraries(long_capture PRIVATE framelens_capture)

include(gpu.cmake OPTIONAL)
