# Language level, warnings, sanitizers and the shape of the build tree.

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  message(FATAL_ERROR "framelens runs on x86-64 Linux only")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
# Another project's compiler may have warnings that ours lacks.
if(PROJECT_IS_TOP_LEVEL AND FRAMELENS_PARTS STREQUAL "all")
  add_compile_options(-Werror)
endif()
# An unoptimised SDK would make a debug build's zones cost several times as much.
if(NOT PROJECT_IS_TOP_LEVEL OR NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()
# GCC 12 reports overlaps that cannot happen inside std::string (GCC bug 105329).
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)

find_program(FRAMELENS_CCACHE ccache)
if(FRAMELENS_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_C_COMPILER_LAUNCHER ${FRAMELENS_CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${FRAMELENS_CCACHE})
endif()

# Linked by the targets that sanitizers should watch. Programs that tests profile stay plain.
add_library(framelens_sanitizers INTERFACE)
if(FRAMELENS_SANITIZE)
  target_compile_options(framelens_sanitizers INTERFACE
    -fsanitize=${FRAMELENS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  target_link_options(framelens_sanitizers INTERFACE -fsanitize=${FRAMELENS_SANITIZE})
endif()
if(FRAMELENS_FUZZ)
  target_compile_options(framelens_sanitizers INTERFACE -fsanitize=fuzzer-no-link)
  target_compile_definitions(framelens_sanitizers INTERFACE _GLIBCXX_ASSERTIONS)
endif()

# The build tree has the install's layout, so the command finds its libraries the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
