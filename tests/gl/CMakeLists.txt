# Tests of the OpenGL preload library.
pkg_check_modules(gl REQUIRED IMPORTED_TARGET gl egl x11)

add_library(gl_stage STATIC stage.cpp)
target_include_directories(gl_stage PUBLIC .)
target_link_libraries(gl_stage PUBLIC PkgConfig::gl)

add_executable(gl_workloads workloads.cpp bystanding.cpp)
framelens_compile_in_batches(gl_workloads)
target_link_libraries(gl_workloads PRIVATE gl_stage Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(gl_workloads PRIVATE LINKER:--export-dynamic-symbol=wait_for_the_render_thread)
add_library(gl_waiter MODULE waiter.c)

# One small game, which gets at OpenGL in each of the ways that real ones do.
function(framelens_gl_way name)
  add_executable(${name} ways.c)
  target_link_libraries(${name} PRIVATE ${ARGN} X11 ${CMAKE_DL_LIBS})
endfunction()
framelens_gl_way(gl_unlinked)
framelens_gl_way(gl_linked GL)
framelens_gl_way(gl_linked_glvnd OpenGL GLX)
framelens_gl_way(gl_linked_es GLESv2 EGL)
framelens_gl_way(gl_linked_asan GL)
add_library(gl_plugin MODULE ways.c)
target_link_libraries(gl_plugin PRIVATE GL X11 ${CMAKE_DL_LIBS})
foreach(target gl_linked gl_linked_glvnd gl_linked_asan gl_plugin)
  target_compile_definitions(${target} PRIVATE LINKED_GLX)
endforeach()
target_compile_definitions(gl_linked_es PRIVATE LINKED_EGL)
target_compile_definitions(gl_plugin PRIVATE main=plugin_main)
target_link_options(gl_linked_asan PRIVATE -fsanitize=address)

add_library(gl_overlay MODULE overlay.c)
add_library(gl_prober SHARED lookups.c)
add_library(gl_after_prober SHARED lookups.c)
target_compile_definitions(gl_prober PRIVATE PROBE=probe_from_library)
target_compile_definitions(gl_after_prober PRIVATE PROBE=probe_from_last_library)
add_executable(gl_lookups lookups.c)
target_link_libraries(gl_lookups PRIVATE gl_prober gl_after_prober ${CMAKE_DL_LIBS})

add_library(gl_variables SHARED variables.c)
foreach(how linked opened)
  add_executable(gl_variables_${how} variables.c)
  target_compile_definitions(gl_variables_${how} PRIVATE MAIN)
endforeach()
target_compile_definitions(gl_variables_linked PRIVATE LINKED)
target_link_libraries(gl_variables_linked PRIVATE gl_variables)
target_link_libraries(gl_variables_opened PRIVATE ${CMAKE_DL_LIBS})

add_executable(gl_exits_32 exits_32.c)
target_compile_options(gl_exits_32 PRIVATE -m32 -fPIE)
target_link_options(gl_exits_32 PRIVATE -m32 -nostdlib -pie LINKER:--entry=start)

set(programs gl_workloads gl_unlinked gl_linked gl_linked_glvnd gl_linked_es gl_linked_asan gl_plugin
  gl_overlay gl_prober gl_after_prober gl_lookups gl_exits_32 gl_waiter gl_variables
  gl_variables_linked gl_variables_opened)
set_target_properties(${programs} PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)

foreach(name gl_loading gl_timing gl_bystander gl_programs)
  framelens_end_to_end_test(${name})
endforeach()
# On a busy machine, glmark2 on Zink can end with an X error for a window that is gone.
set_tests_properties(e2e.gl_programs PROPERTIES RUN_SERIAL ON)
