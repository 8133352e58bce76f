# framelens_add_manifest(TARGET MANIFEST [NAME name] [PUBLIC] [NO_SCHEMA] [OPTIONS flag...])
#
# Runs `framelens mc` whenever the manifest changes, lets TARGET include NAME.h, and links it to the
# SDK. NAME is the manifest's name by default. With PUBLIC, whatever links TARGET gets both too.
function(framelens_add_manifest target manifest)
  cmake_parse_arguments(PARSE_ARGV 2 arg "PUBLIC;NO_SCHEMA" "NAME" "OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "framelens_add_manifest: unexpected argument '${arg_UNPARSED_ARGUMENTS}'. "
                        "Give one manifest a call, and put the flags of 'mc' after OPTIONS.")
  endif()
  if(NOT TARGET framelens::command)
    # The SDK was built alone.
    find_program(FRAMELENS_COMMAND framelens)
    if(NOT FRAMELENS_COMMAND)
      message(FATAL_ERROR "framelens_add_manifest needs the framelens command: install it, or name "
                          "it in FRAMELENS_COMMAND.")
    endif()
    add_executable(framelens::command IMPORTED GLOBAL)
    set_target_properties(framelens::command PROPERTIES IMPORTED_LOCATION "${FRAMELENS_COMMAND}")
  endif()
  get_filename_component(manifest "${manifest}" ABSOLUTE)
  if(NOT DEFINED arg_NAME)
    get_filename_component(arg_NAME "${manifest}" NAME_WLE)
  endif()
  if(arg_NO_SCHEMA)
    list(APPEND arg_OPTIONS --no-schema)
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/generated/${target}")
  set(header "${arg_NAME}.h")
  if(";${arg_OPTIONS}" MATCHES ".*;[-/]e;([^;]+)")
    set(header "${arg_NAME}.${CMAKE_MATCH_1}")
  endif()
  # An unchanged header keeps its time, so Make needs another file to see that the command has run.
  add_custom_command(OUTPUT "${folder}/${header}.stamp" BYPRODUCTS "${folder}/${header}"
    COMMAND framelens::command mc -um ${arg_OPTIONS} "${manifest}" -z "${arg_NAME}" -h "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${folder}/${header}.stamp"
    DEPENDS "${manifest}" framelens::command
    COMMENT "Generating ${header}" VERBATIM)
  # A target of its own, since TARGET may be from another folder, or have no sources.
  string(MAKE_C_IDENTIFIER "${target}_${arg_NAME}_manifest" step)
  add_custom_target(${step} DEPENDS "${folder}/${header}.stamp")
  add_dependencies(${target} ${step})

  # target_link_libraries() would forbid the caller one of its two signatures.
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "INTERFACE_LIBRARY")
    target_include_directories(${target} PRIVATE "${folder}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES framelens::framelens)
  endif()
  if(arg_PUBLIC OR type STREQUAL "INTERFACE_LIBRARY")
    target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${folder}>")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES framelens::framelens)
  elseif(type MATCHES "STATIC|OBJECT")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
                 "$<LINK_ONLY:framelens::framelens>")
  endif()
endfunction()
