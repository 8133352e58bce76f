#include "stage.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <vector>

namespace {

bool uses_egl;
std::string_view profile;
Display* x;
EGLDisplay egl;
EGLConfig egl_config;
GLXFBConfig glx_config;
bool is_srgb;
std::mutex windows_mutex;
std::map<Surface, Window> egl_windows;
thread_local GLint loops_place;

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "cannot %s\n", what);
  std::abort();
}

Window x_window_of(Surface window) { return uses_egl ? egl_windows.at(window) : window; }

}  // namespace

bool is_es() { return profile.starts_with("es"); }
bool is_compat() { return profile == "compat"; }

void open_display(std::string_view api, WindowFormat format) {
  is_srgb = format.is_srgb;
  uses_egl = api.starts_with("egl");
  profile = api.substr(4);
  XInitThreads();
  x = XOpenDisplay(nullptr);
  require(x != nullptr, "open the display");
  int count = 0;
  if (uses_egl) {
    egl = eglGetDisplay(x);
    eglInitialize(egl, nullptr, nullptr);
    const std::array<EGLint, 7> wishes{EGL_RENDERABLE_TYPE,
                                       EGL_OPENGL_ES2_BIT | EGL_OPENGL_BIT,
                                       EGL_RED_SIZE,
                                       format.bits,
                                       EGL_SAMPLES,
                                       format.samples,
                                       EGL_NONE};
    eglChooseConfig(egl, wishes.data(), &egl_config, 1, &count);
  } else {
    const std::array<int, 9> wishes{GLX_DOUBLEBUFFER,
                                    True,
                                    GLX_RED_SIZE,
                                    format.bits,
                                    GLX_SAMPLES,
                                    format.samples,
                                    is_srgb ? GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB : 0,
                                    True,
                                    None};
    const GLXFBConfig* configs = glXChooseFBConfig(x, 0, wishes.data(), &count);
    if (count > 0) glx_config = configs[0];
  }
  require(count > 0, "find a config");
}

void close_display() {
  if (uses_egl) eglTerminate(egl);
  XCloseDisplay(x);
}

Surface make_window() {
  const Window root = DefaultRootWindow(x);
  if (uses_egl) {
    const Window window = XCreateSimpleWindow(x, root, 0, 0, kWindowSize, kWindowSize, 0, 0, 0);
    const std::array<EGLint, 3> srgb{EGL_GL_COLORSPACE, EGL_GL_COLORSPACE_SRGB, EGL_NONE};
    const auto surface = reinterpret_cast<Surface>(
        eglCreateWindowSurface(egl, egl_config, window, is_srgb ? srgb.data() : nullptr));
    const std::lock_guard lock(windows_mutex);
    egl_windows[surface] = window;
    return surface;
  }
  const XVisualInfo* visual = glXGetVisualFromFBConfig(x, glx_config);
  XSetWindowAttributes attributes{.colormap = XCreateColormap(x, root, visual->visual, AllocNone)};
  return XCreateWindow(x, root, 0, 0, kWindowSize, kWindowSize, 0, visual->depth, InputOutput,
                       visual->visual, CWColormap | CWBorderPixel, &attributes);
}

void show_window(Surface window, int left, int width, int height) {
  XMoveResizeWindow(x, x_window_of(window), left, 0, width, height);
  XMapWindow(x, x_window_of(window));
  XSync(x, False);
}

std::string window_pixels(Surface window, int width, int height) {
  XImage* image = XGetImage(x, x_window_of(window), 0, 0, width, height, AllPlanes, ZPixmap);
  std::string pixels(image->data, size_t{4} * width * height);
  XDestroyImage(image);
  return pixels;
}

void destroy_window(Surface window) {
  if (uses_egl) {
    eglDestroySurface(egl, reinterpret_cast<EGLSurface>(window));
  } else {
    XDestroyWindow(x, window);
  }
}

void* make_context(void* shared) {
  std::vector<int> wishes;
  if (profile == "core") {
    wishes = {uses_egl ? EGL_CONTEXT_MAJOR_VERSION : GLX_CONTEXT_MAJOR_VERSION_ARB, 3,
              uses_egl ? EGL_CONTEXT_MINOR_VERSION : GLX_CONTEXT_MINOR_VERSION_ARB, 2};
  }
  if (is_es()) wishes = {EGL_CONTEXT_MAJOR_VERSION, profile == "es2" ? 2 : 3};
  wishes.push_back(uses_egl ? EGL_NONE : 0);
  if (uses_egl) {
    eglBindAPI(is_es() ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    return eglCreateContext(egl, egl_config, shared, wishes.data());
  }
  const auto create = reinterpret_cast<PFNGLXCREATECONTEXTATTRIBSARBPROC>(
      glXGetProcAddress(reinterpret_cast<const GLubyte*>("glXCreateContextAttribsARB")));
  return create(x, glx_config, static_cast<GLXContext>(shared), True, wishes.data());
}

void make_current(Surface window, void* context) {
  auto* surface = reinterpret_cast<EGLSurface>(window);
  if (uses_egl) eglBindAPI(is_es() ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
  require(uses_egl
              ? eglMakeCurrent(egl, surface, surface, context) != 0
              : glXMakeContextCurrent(x, window, window, static_cast<GLXContext>(context)) != 0,
          "make a context current");
}

void destroy_context(void* context) {
  if (uses_egl) {
    eglDestroyContext(egl, context);
  } else {
    glXDestroyContext(x, static_cast<GLXContext>(context));
  }
}

void swap(Surface window) {
  if (uses_egl) {
    eglSwapBuffers(egl, reinterpret_cast<EGLSurface>(window));
  } else {
    glXSwapBuffers(x, window);
  }
}

void* look_up(const char* function) {
  return reinterpret_cast<void*>(
      uses_egl ? eglGetProcAddress(function)
               : glXGetProcAddress(reinterpret_cast<const GLubyte*>(function)));
}

bool swap_with_damage(Surface window, const char* function) {
  const auto call =
      reinterpret_cast<PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC>(eglGetProcAddress(function));
  std::array<EGLint, 4> damage{0, 0, 8, 8};
  return call != nullptr && call(egl, reinterpret_cast<EGLSurface>(window), damage.data(), 1) != 0;
}

GLuint make_program(std::initializer_list<std::pair<GLenum, std::string>> shaders) {
  const GLuint program = glCreateProgram();
  for (const auto& [stage, source] : shaders) {
    const GLuint shader = glCreateShader(stage);
    const char* text = source.c_str();
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  GLint linked = 0;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  require(linked != 0, "link a program");
  return program;
}

GLuint prepare_drawing() {
  const std::string head = is_es() ? "#version 100\nprecision highp float;\n" : "#version 120\n";
  const GLuint program = make_program(
      {{GL_VERTEX_SHADER, head + "attribute vec4 place; void main() { gl_Position = place; }"},
       {GL_FRAGMENT_SHADER, head + R"(uniform int loops;
          void main() {
            float value = gl_FragCoord.x + gl_FragCoord.y / 7.0;
            for (int i = 0; i < loops; ++i) value = sin(value) * 3.0 + 1.0;
            gl_FragColor = vec4(fract(value));
          })"}});
  glUseProgram(program);
  loops_place = glGetUniformLocation(program, "loops");
  GLuint name = 0;
  if (profile == "core") {
    glGenVertexArrays(1, &name);
    glBindVertexArray(name);
  }
  const std::array<float, 6> corners{-1, -1, 3, -1, -1, 3};
  glGenBuffers(1, &name);
  glBindBuffer(GL_ARRAY_BUFFER, name);
  glBufferData(GL_ARRAY_BUFFER, sizeof(corners), corners.data(), GL_STATIC_DRAW);
  glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
  glEnableVertexAttribArray(0);
  glViewport(0, 0, 1024, 1024);
  glEnable(GL_SCISSOR_TEST);
  return program;
}

void fill(int width, int height, int loops) {
  glScissor(0, 0, width, height);
  glUniform1i(loops_place, loops);
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

GLuint make_framebuffer(int width, int height, const char* label) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  if (label != nullptr) glObjectLabel(GL_FRAMEBUFFER, framebuffer, -1, label);
  return framebuffer;
}

void print_image() {
  std::string pixels(size_t{4} * kWindowSize * kWindowSize, '\0');
  glReadPixels(0, 0, kWindowSize, kWindowSize, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  std::printf("image %zx\n", std::hash<std::string>()(pixels));
}
