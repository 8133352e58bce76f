// Windows, contexts and a few things to draw, over GLX or EGL.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

#include <map>
#include <string>
#include <string_view>

inline constexpr int kWindowSize = 128;

struct WindowFormat {
  int bits = 8;
  int samples = 0;
  bool is_srgb = false;
};

// `api` is glx or egl, a hyphen, and core, compat, es2 or es3.
void open_display(std::string_view api, WindowFormat format = {});
void close_display();
bool is_es();
bool is_compat();

using Surface = uintptr_t;
Surface make_window();
// Maps it, at this distance from the screen's left edge.
void show_window(Surface window, int left, int width, int height);
// As the X server has them: four bytes each, from the top.
std::string window_pixels(Surface window, int width, int height);
void destroy_window(Surface window);
void* make_context(void* shared = nullptr);
void make_current(Surface window, void* context);
void destroy_context(void* context);
void swap(Surface window);
void* look_up(const char* function);
// Returns false if the driver has no such function.
bool swap_with_damage(Surface window, const char* function);

// Makes what fill() needs, in the current context, and binds it.
GLuint prepare_drawing();
// Covers a rectangle, with `loops` rounds of arithmetic for each pixel.
void fill(int width, int height, int loops = 1);
GLuint make_framebuffer(int width, int height, const char* label = nullptr);
GLuint make_program(std::initializer_list<std::pair<GLenum, std::string>> shaders);

// Prints a hash of the framebuffer's lower left corner.
void print_image();

struct Group {
  explicit Group(const char* name) { glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name); }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() { glPopDebugGroup(); }
};

// What a scenario starts with: all current, and ready for fill().
struct Stage {
  Surface window;
  void* context;
  GLuint program;
};
using Scenarios = std::map<std::string_view, void (*)(const Stage&)>;

// Those that print what the game can see of OpenGL, which must be the same without us.
Scenarios bystanding_scenarios();
