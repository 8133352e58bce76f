// Prints what the dynamic linker answers to a program and to two of its libraries, before and after
// OpenGL is loaded. With PROBE defined, this is one of the libraries.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int defined_everywhere(void) { return 0; }

static void tell(const char* how, const char* name, const void* found) {
  const char* error = dlerror();
  Dl_info place = {0};
  if (found != NULL) dladdr(found, &place);
  // OpenGL's functions are meant to be replaced, and a message begins with the file that asked.
  const int is_gl = strstr(name, "gl") != NULL;
  if (is_gl && error != NULL) error = strstr(error, "undefined symbol");
  const char* where = found == NULL ? "nowhere" : is_gl ? "found" : place.dli_fname;
  printf("%s %s: %s, %s\n", how, name, where, error != NULL ? error : "no error");
}

static void probe(const char* who) {
  const char* names[] = {"defined_everywhere", "puts",           "missing",           "glClear",
                         "glXSwapBuffers",     "eglSwapBuffers", "glXGetProcAddress", "glMissing"};
  printf("%s\n", who);
  for (size_t i = 0; i < sizeof(names) / sizeof(*names); ++i) {
    tell("default", names[i], dlsym(RTLD_DEFAULT, names[i]));
    tell("next", names[i], dlsym(RTLD_NEXT, names[i]));
    tell("program", names[i], dlsym(dlopen(NULL, RTLD_LAZY), names[i]));
    tell("libc", names[i], dlsym(dlopen("libc.so.6", RTLD_LAZY), names[i]));
    tell("versioned", names[i], dlvsym(RTLD_NEXT, names[i], "GLIBC_2.2.5"));
  }
  tell("versioned", "dlsym", dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.2.5"));
  tell("default", "dlopen", dlsym(RTLD_DEFAULT, "dlopen"));
}

#ifdef PROBE
void PROBE(void) { probe(__func__); }
#else
void probe_from_library(void);
void probe_from_last_library(void);

int main(void) {
  const int modes[] = {RTLD_NOLOAD, RTLD_LOCAL, RTLD_GLOBAL};
  for (size_t i = 0; i < 3; ++i) {
    dlopen("libGL.so.1", RTLD_LAZY | modes[i]);
    probe("main");
    probe_from_library();
    probe_from_last_library();
  }
  return 0;
}
#endif
