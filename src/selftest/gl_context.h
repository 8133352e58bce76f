// An OpenGL context on a pbuffer, from libraries that are opened at run time.
#pragma once

#include <functional>
#include <string_view>

namespace framelens::selftest {

struct GlContext {
  std::function<void*(const char* function)> lookup;
  std::function<void()> swap;
  std::function<void()> destroy;
  bool embedded = false;  // It is OpenGL ES.
};

// Tries the displays of EGL and GLX until one has the driver with this key, or any driver if the
// key is empty. The context is current, and of version 3.3, ES 3.0, or later.
GlContext open_gl_context(std::string_view key);

}  // namespace framelens::selftest
