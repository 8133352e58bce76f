# Small programs with known answers, for the end-to-end tests to profile.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
# The tests expect these programs' functions inlined and named alike in every preset.
add_compile_options(-O2 -g -fomit-frame-pointer)
add_compile_definitions(_GNU_SOURCE)

foreach(kind 32 static)
  add_executable(alien_${kind} alien.c)
  target_link_options(alien_${kind} PRIVATE -nostdlib LINKER:--entry=start)
endforeach()
target_compile_options(alien_32 PRIVATE -m32 -fPIE)
target_link_options(alien_32 PRIVATE -m32 -pie)
target_link_options(alien_static PRIVATE -static)

link_libraries(framelens::framelens Threads::Threads ${CMAKE_DL_LIBS})

foreach(name big_buffer close_descriptors count_signals deep_zones die flood forks frames hot_loop jit
        load_plugins no_descriptors no_perf odd_names scribble sdk_in_c short_threads
        signal_zones steady waits)
  add_executable(${name} ${name}.c)
endforeach()
add_executable(sdk_in_cpp sdk_in_cpp.cpp)

foreach(name first second)
  add_library(plugin_${name} MODULE plugin.c)
  target_compile_definitions(plugin_${name} PRIVATE ZONE_NAME="${name}" WORK=${name}_work)
endforeach()
