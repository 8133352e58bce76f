// Clears and swaps five frames, with OpenGL linked or found as the arguments say:
//   gl_unlinked dlsym|proc|default glx|egl LIBRARY...
//   gl_unlinked plugin PATH
#define _GNU_SOURCE
#include <EGL/egl.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kFrames = 5 };

#if defined(LINKED_GLX) || defined(LINKED_EGL)
#define GET(name) name
#else
#define GET(name) ((__typeof__(&(name)))find(#name))

static void* libraries[4];
static const char* how;
static const char* getter;

static void* find_symbol(const char* name) {
  if (strcmp(how, "default") == 0) return dlsym(RTLD_DEFAULT, name);
  for (void** library = libraries; *library != NULL; ++library) {
    void* found = dlsym(*library, name);
    if (found != NULL) return found;
  }
  return NULL;
}

static void* find(const char* name) {
  void* (*get)(const char*) = strcmp(how, "proc") == 0 ? find_symbol(getter) : find_symbol;
  void* found = get(name);
  if (found == NULL) abort();
  return found;
}
#endif

#ifndef LINKED_EGL
static void play_on_glx(void) {
  Display* display = XOpenDisplay(NULL);
  int wishes[] = {GLX_RGBA, GLX_DOUBLEBUFFER, None};
  XVisualInfo* visual = GET(glXChooseVisual)(display, 0, wishes);
  const Window root = DefaultRootWindow(display);
  XSetWindowAttributes attributes = {.colormap =
                                         XCreateColormap(display, root, visual->visual, AllocNone)};
  const Window window = XCreateWindow(display, root, 0, 0, 64, 64, 0, visual->depth, InputOutput,
                                      visual->visual, CWColormap | CWBorderPixel, &attributes);
  GLXContext context = GET(glXCreateContext)(display, visual, NULL, True);
  GET(glXMakeCurrent)(display, window, context);
  for (int frame = 0; frame < kFrames; ++frame) {
    GET(glClear)(GL_COLOR_BUFFER_BIT);
    GET(glXSwapBuffers)(display, window);
  }
  GET(glXMakeCurrent)(display, None, NULL);
  GET(glXDestroyContext)(display, context);
  XCloseDisplay(display);
}
#endif

#ifndef LINKED_GLX
static void play_on_egl(void) {
  Display* x = XOpenDisplay(NULL);
  const Window window = XCreateSimpleWindow(x, DefaultRootWindow(x), 0, 0, 64, 64, 0, 0, 0);
  EGLDisplay display = GET(eglGetDisplay)(x);
  GET(eglInitialize)(display, NULL, NULL);
  const EGLint wishes[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_RED_SIZE, 8, EGL_NONE};
  EGLConfig config = NULL;
  EGLint count = 0;
  GET(eglChooseConfig)(display, wishes, &config, 1, &count);
  const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
  EGLContext context = GET(eglCreateContext)(display, config, NULL, version);
  EGLSurface surface = GET(eglCreateWindowSurface)(display, config, window, NULL);
  GET(eglMakeCurrent)(display, surface, surface, context);
  for (int frame = 0; frame < kFrames; ++frame) {
    GET(glClear)(GL_COLOR_BUFFER_BIT);
    GET(eglSwapBuffers)(display, surface);
  }
  GET(eglMakeCurrent)(display, NULL, NULL, NULL);
  GET(eglTerminate)(display);
}
#endif

#if defined(LINKED_GLX)
int main(void) {
  play_on_glx();
  return dlsym(RTLD_DEFAULT, "glClear") == NULL;
}
#elif defined(LINKED_EGL)
int main(void) {
  play_on_egl();
  return 0;
}
#else
// Everything is done twice, since games unload OpenGL and load it again.
int main(int count, char** words) {
  how = words[1];
  for (int round = 0; round < 2; ++round) {
    if (strcmp(how, "plugin") == 0) {
      void* plugin = dlopen(words[2], RTLD_NOW | RTLD_LOCAL);
      int (*plugin_main)(void) = dlsym(plugin, "plugin_main");
      if (plugin_main() != 0) return 1;
      dlclose(plugin);
      continue;
    }
    const int scope = strcmp(how, "default") == 0 ? RTLD_GLOBAL : RTLD_LOCAL;
    for (int i = 3; i < count; ++i) libraries[i - 3] = dlopen(words[i], RTLD_LAZY | scope);
    if (strcmp(words[2], "glx") == 0) {
      getter = round == 0 ? "glXGetProcAddressARB" : "glXGetProcAddress";
      play_on_glx();
    } else {
      getter = "eglGetProcAddress";
      play_on_egl();
    }
    for (int i = 3; i < count; ++i) dlclose(libraries[i - 3]);
  }
  return 0;
}
#endif
