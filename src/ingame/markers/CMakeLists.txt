# The SDK's GPU milestone markers. They use the headers of Vulkan and OpenGL, and link neither.
target_sources(framelens_sdk PRIVATE
  marker_set.cpp milestones.cpp problems.cpp results.cpp timing.cpp)
framelens_publish_headers(framelens_sdk PRIVATE)
target_link_libraries(framelens_sdk PRIVATE framelens_gpu)

# A game that uses an API has its headers. Without them, the SDK is built without that API.
function(framelens_add_markers api header)
  find_path(FRAMELENS_${api}_INCLUDE_DIR ${header} HINTS $ENV{VULKAN_SDK}/include)
  if(FRAMELENS_${api}_INCLUDE_DIR)
    target_include_directories(framelens_sdk SYSTEM PRIVATE ${FRAMELENS_${api}_INCLUDE_DIR})
    target_sources(framelens_sdk PRIVATE ${ARGN})
  elseif(FRAMELENS_PARTS STREQUAL "sdk")
    message(STATUS "framelens: ${header} is missing, so the SDK has no GPU milestones for that API")
    target_compile_definitions(framelens_sdk PRIVATE FRAMELENS_WITHOUT_${api})
  else()
    message(FATAL_ERROR "${header} is missing: scripts/common.sh lists the packages to install")
  endif()
endfunction()
framelens_add_markers(GL GL/glcorearb.h gl_context.cpp gl_device.cpp)
framelens_add_markers(VULKAN vulkan/vulkan_core.h vulkan_device.cpp vulkan_objects.cpp)

# Type information would bring in the C++ runtime, which allocates when it is loaded.
target_compile_options(framelens_sdk PRIVATE -fno-rtti)

framelens_unit_tests(markers SOURCES timing_test.cpp timing.cpp)
if(TARGET markers_test)
  framelens_publish_headers(markers_test PRIVATE)
  target_include_directories(markers_test PRIVATE ${PROJECT_SOURCE_DIR}/include)
endif()
