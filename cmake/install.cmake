# The command and its manual. install-sdk.cmake has the rest of the package.

add_executable(framelens::command ALIAS framelens)
set_target_properties(framelens PROPERTIES EXPORT_NAME command)
install(TARGETS framelens EXPORT framelens RUNTIME DESTINATION bin)
install(FILES README.md DESTINATION share/doc/framelens)
install(DIRECTORY docs DESTINATION share/doc/framelens)

# Installs as share/PATH what the command prints.
function(framelens_install_output path)
  set(file ${PROJECT_BINARY_DIR}/share/${path})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  add_custom_command(OUTPUT ${file} COMMAND framelens ${ARGN} > ${file} DEPENDS framelens)
  set_property(TARGET framelens_manual APPEND PROPERTY SOURCES ${file})
  install(FILES ${file} DESTINATION share/${folder})
endfunction()

add_custom_target(framelens_manual ALL)
framelens_install_output(man/man1/framelens.1 man)
framelens_install_output(bash-completion/completions/framelens completion bash)
framelens_install_output(zsh/vendor-completions/_framelens completion zsh)
framelens_install_output(fish/vendor_completions.d/framelens.fish completion fish)
