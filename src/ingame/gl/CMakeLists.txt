# The preload is in every recorded process. It loads the hooks, and with them the runtime, when
# OpenGL is first called.
add_library(framelens_gl MODULE preload.cpp symbols.cpp variables.cpp)
framelens_publish_headers(framelens_gl PRIVATE)
framelens_injected_library(framelens_gl ${CMAKE_CURRENT_SOURCE_DIR}/preload.map)
target_compile_options(framelens_gl PRIVATE -fno-exceptions)
target_link_libraries(framelens_gl PRIVATE ${CMAKE_DL_LIBS})

# An exception from the game's debug callback passes through a hook. It must find nothing to clean
# up there, because our static unwinder cannot work with the game's.
set(hooks hooks.cpp object_hooks.cpp query_hooks.cpp window_hooks.cpp work_hooks.cpp)
set_source_files_properties(${hooks} PROPERTIES COMPILE_OPTIONS -fno-exceptions)
add_library(framelens_gl_hooks MODULE ${hooks}
  batch.cpp collector.cpp context.cpp driver.cpp notes.cpp object_names.cpp overlay.cpp
  query_pool.cpp registry.cpp timeline.cpp x_windows.cpp)
framelens_compile_in_batches(framelens_gl_hooks)
framelens_publish_headers(framelens_gl_hooks PRIVATE)
framelens_injected_library(framelens_gl_hooks ${CMAKE_CURRENT_SOURCE_DIR}/hooks.map)
target_link_libraries(framelens_gl_hooks PRIVATE framelens_runtime framelens_gpu framelens_gpu_overlay)

# What 32-bit programs get in place of any preload.
add_library(framelens_gl_32 MODULE empty.c)
target_compile_options(framelens_gl_32 PRIVATE -m32)
target_link_options(framelens_gl_32 PRIVATE -m32 -nostdlib)
add_dependencies(framelens_gl framelens_gl_hooks framelens_gl_32)

set(folder ${PROJECT_BINARY_DIR}/lib/framelens)
set_target_properties(framelens_gl_hooks framelens_gl_32 PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${folder})
install(TARGETS framelens_gl_hooks framelens_gl_32 LIBRARY DESTINATION lib/framelens)

framelens_preload_names(framelens_gl)
