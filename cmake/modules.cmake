# Functions that declare the project's modules and their tests.

# Lets TARGET and whatever links it include the current folder's headers as "folder/name.h".
# Each module has an include root of its own, holding one link, so including a header of a module
# that is not linked fails to compile. That is what enforces the layering.
function(framelens_publish_headers target scope)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  set(root ${PROJECT_BINARY_DIR}/modules/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${root}>)
endfunction()

# Compiles the C++ sources of each target in batches. Most of a file's time goes to the standard
# headers, so this takes a third as long. Names in unnamed namespaces must differ within a target.
function(framelens_compile_in_batches)
  set_target_properties(${ARGN} PROPERTIES
    UNITY_BUILD ${FRAMELENS_BATCHES} UNITY_BUILD_BATCH_SIZE 16)
endfunction()

# framelens_unit_tests(NAME SOURCES ... USES ...) builds NAME_test from GoogleTest sources.
function(framelens_unit_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  if(NOT FRAMELENS_TESTS OR NOT arg_SOURCES)
    return()
  endif()
  add_executable(${name}_test ${arg_SOURCES})
  framelens_compile_in_batches(${name}_test)
  target_link_libraries(${name}_test PRIVATE
    ${arg_USES} framelens_sanitizers GTest::gmock GTest::gtest_main)
  # Optimising GoogleTest's macros doubles the time that a test takes to compile.
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/unit)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST)
endfunction()

# framelens_module(NAME SOURCES ... [USES ...] [PRIVATE_USES ...] [TESTS ...]) declares the static
# library framelens_NAME for the current folder.
function(framelens_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE_USES;TESTS")
  add_library(framelens_${name} STATIC ${arg_SOURCES})
  framelens_compile_in_batches(framelens_${name})
  framelens_publish_headers(framelens_${name} PUBLIC)
  target_link_libraries(framelens_${name}
    PUBLIC ${arg_USES} framelens_sanitizers PRIVATE ${arg_PRIVATE_USES})
  framelens_unit_tests(${name} SOURCES ${arg_TESTS} USES framelens_${name} ${arg_PRIVATE_USES})
endfunction()

# Makes TARGET fit to be loaded into any game: it needs only libc, exports only what the version
# script EXPORTS names, and is never unloaded, since thread-exit and fork handlers point into it.
function(framelens_injected_library target exports)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON LINK_DEPENDS ${exports})
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--version-script=${exports},--gc-sections,--as-needed,-z,nodelete,-z,now,-z,defs)
  # Before glibc 2.34, these were libraries of their own.
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

# LD_PRELOAD names libTARGET-${PLATFORM}.so. These are the values that glibc gives that. The loader
# complains of a preload that it cannot use, so 32-bit programs get an empty one.
function(framelens_preload_names target)
  set(folder ${PROJECT_BINARY_DIR}/lib/framelens)
  file(MAKE_DIRECTORY ${folder})
  foreach(platform x86_64 haswell xeon_phi i586 i686)
    set(library lib${target}.so)
    if(platform MATCHES "^i")
      set(library libframelens_gl_32.so)
    endif()
    file(CREATE_LINK ${library} ${folder}/lib${target}-${platform}.so SYMBOLIC)
    install(FILES ${folder}/lib${target}-${platform}.so DESTINATION lib/framelens)
  endforeach()
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
  install(TARGETS ${target} LIBRARY DESTINATION lib/framelens)
  # The command cannot record without it. Its target is declared later.
  if(FRAMELENS_PARTS STREQUAL "all")
    cmake_language(EVAL CODE
      "cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]] CALL add_dependencies framelens ${target})")
  endif()
endfunction()

# Adds tests/NAME_test.py, which drives the built command as a user would. It finds the drivers
# tested already, by tests/selftest/fill_cache.py.
function(framelens_end_to_end_test name)
  add_test(NAME e2e.${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(e2e.${name} PROPERTIES SKIP_RETURN_CODE 77
    FIXTURES_REQUIRED tested_drivers ENVIRONMENT
    "FRAMELENS_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
endfunction()
