pkg_check_modules(cairo REQUIRED IMPORTED_TARGET cairo)
pkg_check_modules(xinput REQUIRED IMPORTED_TARGET xcb xcb-xinput)

framelens_module(overlay
  SOURCES analyst.cpp canvas.cpp display.cpp frame_history.cpp frame_panels.cpp hotkeys.cpp
          keys.cpp load_meter.cpp overlay.cpp picture.cpp pixels.cpp readout.cpp remote.cpp
          settings.cpp stack_library.cpp window.cpp
  USES framelens_base framelens_capture
  PRIVATE_USES framelens_analysis framelens_wire PkgConfig::cairo PkgConfig::xinput
  TESTS frame_history_test.cpp picture_test.cpp pixels_test.cpp settings_test.cpp
        stack_library_test.cpp)
