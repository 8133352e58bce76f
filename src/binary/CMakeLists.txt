find_library(FRAMELENS_IBERTY iberty REQUIRED)
# Only these headers are used: DWARF's constants, and a client that is loaded at run time.
find_file(FRAMELENS_DWARF_HEADER dwarf.h REQUIRED)
find_file(FRAMELENS_DEBUGINFOD_HEADER elfutils/debuginfod.h REQUIRED)

framelens_module(binary
  SOURCES
    # Files
    debug_files.cpp debug_section.cpp debuginfod.cpp elf_image.cpp mapped_file.cpp
    # Unwinding
    address_space.cpp call_frame_row.cpp call_frame_table.cpp code_patterns.cpp
    dwarf_expression.cpp rule_cache.cpp unwinder.cpp
    # DWARF
    debug_info.cpp declaration_printer.cpp dwarf_file.cpp dwarf_forms.cpp dwarf_unit.cpp
    function_index.cpp inline_sites.cpp line_table.cpp
    # Names
    demangle.cpp perf_map.cpp plt_stubs.cpp symbol_table.cpp symbolizer.cpp
  USES framelens_base
  PRIVATE_USES PkgConfig::deflate PkgConfig::zstd ${FRAMELENS_IBERTY} ${CMAKE_DL_LIBS}
  TESTS inline_sites_test.cpp symbolizer_test.cpp unwinder_test.cpp)

if(FRAMELENS_TESTS)
  add_subdirectory(fixtures)
  add_dependencies(binary_test binary_fixtures)
  target_compile_definitions(binary_test PRIVATE
    FRAMELENS_FIXTURES="${CMAKE_CURRENT_BINARY_DIR}/fixtures")
endif()
