add_library(framelens_hooks MODULE
  calibration.cpp connection.cpp event_writer.cpp handlers.cpp modules.cpp start.cpp stubs.S)
framelens_publish_headers(framelens_hooks PRIVATE)
framelens_injected_library(framelens_hooks ${CMAKE_CURRENT_SOURCE_DIR}/hooks.map)
target_link_libraries(framelens_hooks PRIVATE framelens_wire ${CMAKE_DL_LIBS})
# A hook runs between any two functions and saves no vector register, so it may use none, nor call
# libc, whose functions do and may be hooked themselves. Only optimised code keeps to that.
# Without the mark of -fcf-protection, glibc leaves the shadow stack off.
target_compile_options(framelens_hooks PRIVATE -fcf-protection=none
  "$<$<COMPILE_LANGUAGE:CXX>:-O2;-mno-sse;-mno-mmx;-fno-exceptions;-fno-stack-protector>"
  "$<$<COMPILE_LANGUAGE:CXX>:-ftls-model=initial-exec;-fno-builtin;-U_FORTIFY_SOURCE>")
# Code is patched before any other constructor can run it, or start a thread that does.
target_link_options(framelens_hooks PRIVATE LINKER:-z,initfirst)
set_target_properties(framelens_hooks PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/framelens)
install(TARGETS framelens_hooks LIBRARY DESTINATION lib/framelens)
