# A relocatable install: nothing in it holds the prefix, and the folders are always bin, include,
# lib and share, because the command finds its libraries relative to itself.

include(CMakePackageConfigHelpers)

include(cmake/framelens-manifests.cmake)

install(TARGETS framelens_sdk EXPORT framelens LIBRARY DESTINATION lib)
install(DIRECTORY include/framelens DESTINATION include)
install(FILES LICENSE DESTINATION share/doc/framelens)

install(EXPORT framelens NAMESPACE framelens:: FILE framelens-targets.cmake
        DESTINATION lib/cmake/framelens)
# The build tree is a package too.
export(EXPORT framelens NAMESPACE framelens:: FILE framelens-targets.cmake)
foreach(file framelens-config.cmake framelens-manifests.cmake)
  configure_file(cmake/${file} ${file} COPYONLY)
  install(FILES cmake/${file} DESTINATION lib/cmake/framelens)
endforeach()
# Every later release keeps what an earlier one offered.
write_basic_package_version_file(framelens-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/framelens-config-version.cmake DESTINATION lib/cmake/framelens)

configure_file(cmake/framelens.pc.in framelens.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/framelens.pc DESTINATION lib/pkgconfig)
