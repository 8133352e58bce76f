#include "selftest/gl_context.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <dlfcn.h>

#include <array>
#include <optional>
#include <vector>

#include "ingame/gpu/driver_key.h"
#include "selftest/report.h"

// A function of a library, with the type that its header gives it.
#define FRAMELENS_IN(library, function) \
  reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

namespace framelens::selftest {
namespace {

constexpr int kPbufferSide = 16;

std::optional<GlContext> open_egl(void* egl, EGLDisplay display, bool embedded) {
  const std::array<EGLint, 5> wanted{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                     embedded ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  if (!FRAMELENS_IN(egl, eglInitialize)(display, nullptr, nullptr) ||
      !FRAMELENS_IN(egl, eglBindAPI)(embedded ? EGL_OPENGL_ES_API : EGL_OPENGL_API) ||
      !FRAMELENS_IN(egl, eglChooseConfig)(display, wanted.data(), &config, 1, &count) ||
      count == 0) {
    return std::nullopt;
  }
  const std::array<EGLint, 5> version{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION,
                                      embedded ? 0 : 3, EGL_NONE};
  const std::array<EGLint, 5> size{EGL_WIDTH, kPbufferSide, EGL_HEIGHT, kPbufferSide, EGL_NONE};
  EGLContext context =
      FRAMELENS_IN(egl, eglCreateContext)(display, config, nullptr, version.data());
  EGLSurface surface = FRAMELENS_IN(egl, eglCreatePbufferSurface)(display, config, size.data());
  const auto make_current = FRAMELENS_IN(egl, eglMakeCurrent);
  if (context == nullptr || surface == nullptr ||
      !make_current(display, surface, surface, context)) {
    return std::nullopt;
  }
  const auto lookup = FRAMELENS_IN(egl, eglGetProcAddress);
  const auto swap = FRAMELENS_IN(egl, eglSwapBuffers);
  return GlContext{[=](const char* name) { return reinterpret_cast<void*>(lookup(name)); },
                   [=] { swap(display, surface); },
                   [=] {
                     make_current(display, nullptr, nullptr, nullptr);
                     FRAMELENS_IN(egl, eglDestroyContext)(display, context);
                   },
                   embedded};
}

std::optional<GlContext> open_glx() {
  void* x11 = dlopen("libX11.so.6", RTLD_NOW);
  void* glx = dlopen("libGL.so.1", RTLD_NOW);
  if (x11 == nullptr || glx == nullptr) return std::nullopt;
  Display* display = FRAMELENS_IN(x11, XOpenDisplay)(nullptr);
  if (display == nullptr) return std::nullopt;
  // By default a version that the driver lacks would end the program.
  FRAMELENS_IN(x11, XSetErrorHandler)([](Display*, XErrorEvent*) { return 0; });

  const std::array<int, 5> wanted{GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_DOUBLEBUFFER, 1, 0};
  int count = 0;
  const GLXFBConfig* configs =
      FRAMELENS_IN(glx, glXChooseFBConfig)(display, DefaultScreen(display), wanted.data(), &count);
  const auto find = FRAMELENS_IN(glx, glXGetProcAddressARB);
  const auto lookup = [find](const char* name) {
    return reinterpret_cast<void*>(find(reinterpret_cast<const GLubyte*>(name)));
  };
  const auto create =
      reinterpret_cast<PFNGLXCREATECONTEXTATTRIBSARBPROC>(lookup("glXCreateContextAttribsARB"));
  if (configs == nullptr || count == 0 || create == nullptr) return std::nullopt;

  const std::array<int, 5> version{GLX_CONTEXT_MAJOR_VERSION_ARB, 3, GLX_CONTEXT_MINOR_VERSION_ARB,
                                   3, 0};
  const std::array<int, 5> size{GLX_PBUFFER_WIDTH, kPbufferSide, GLX_PBUFFER_HEIGHT, kPbufferSide,
                                0};
  GLXContext context = create(display, configs[0], nullptr, True, version.data());
  const GLXPbuffer surface = FRAMELENS_IN(glx, glXCreatePbuffer)(display, configs[0], size.data());
  const auto make_current = FRAMELENS_IN(glx, glXMakeContextCurrent);
  if (context == nullptr || !make_current(display, surface, surface, context)) return std::nullopt;
  const auto swap = FRAMELENS_IN(glx, glXSwapBuffers);
  return GlContext{lookup, [=] { swap(display, surface); },
                   [=] {
                     make_current(display, 0, 0, nullptr);
                     FRAMELENS_IN(glx, glXDestroyContext)(display, context);
                   }};
}

// Those that need no window system: Mesa's, and one for each GPU.
std::vector<EGLDisplay> headless_displays(void* egl) {
  const auto lookup = FRAMELENS_IN(egl, eglGetProcAddress);
  const auto open =
      reinterpret_cast<PFNEGLGETPLATFORMDISPLAYEXTPROC>(lookup("eglGetPlatformDisplayEXT"));
  const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(lookup("eglQueryDevicesEXT"));
  if (open == nullptr) return {};
  std::array<EGLDeviceEXT, 16> devices{};
  EGLint count = 0;
  if (list == nullptr || !list(devices.size(), devices.data(), &count)) count = 0;
  std::vector<EGLDisplay> displays;
  displays.reserve(count + 1);
  for (EGLint i = 0; i < count; ++i) {
    displays.push_back(open(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr));
  }
  displays.push_back(open(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
  return displays;
}

// Keeps the context if it is of the wanted driver.
bool accept(const std::optional<GlContext>& context, std::string_view key) {
  if (!context) return false;
  const auto text_of = [&](GLenum name) {
    const GLubyte* text =
        reinterpret_cast<decltype(&glGetString)>(context->lookup("glGetString"))(name);
    return std::string_view(text != nullptr ? reinterpret_cast<const char*>(text) : "");
  };
  const gpu::DriverKey found = gpu::gl_driver_key(text_of(GL_RENDERER), text_of(GL_VERSION));
  if (!key.empty() && found.view() != key) {
    context->destroy();
    return false;
  }
  report(line::kDriver, found.view(), text_of(GL_RENDERER));
  return true;
}

std::optional<GlContext> try_egl(void* egl, EGLDisplay display, std::string_view key) {
  for (const bool embedded : {false, true}) {
    auto context = open_egl(egl, display, embedded);
    if (accept(context, key)) return context;
  }
  return std::nullopt;
}

}  // namespace

// In the order in which a game is likely to meet them.
GlContext open_gl_context(std::string_view key) {
  if (const auto context = open_glx(); accept(context, key)) return *context;
  if (void* egl = dlopen("libEGL.so.1", RTLD_NOW)) {
    EGLDisplay usual = FRAMELENS_IN(egl, eglGetDisplay)(EGL_DEFAULT_DISPLAY);
    if (const auto context = try_egl(egl, usual, key)) return *context;
    for (EGLDisplay display : headless_displays(egl)) {
      if (const auto context = try_egl(egl, display, key)) return *context;
    }
  }
  give_up(key.empty() ? "no driver gives OpenGL 3.3 or OpenGL ES 3: install your GPU's, or "
                        "libegl1 and libgl1-mesa-dri, which has a software one"
                      : "it gives no OpenGL 3.3 or OpenGL ES 3 context outside the game: run "
                        "'framelens doctor' in the game's environment or container");
}

}  // namespace framelens::selftest
