// Another tool's preload. It counts swaps, and passes them on as overlays do.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static int swaps;

// NOLINTNEXTLINE(readability-identifier-naming)
void glXSwapBuffers(void* display, unsigned long window) {
  void* from = getenv("OVERLAY_OPENS_GL") ? dlopen("libGL.so.1", RTLD_LAZY) : RTLD_NEXT;
  // MangoHud finds the C library's dlsym by itself, and so gets past any preload behind it.
  void* (*find)(void*, const char*) =
      getenv("OVERLAY_HAS_OWN_DLSYM") ? dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5") : dlsym;
  void (*next)(void*, unsigned long) = find(from, "glXSwapBuffers");
  ++swaps;
  next(display, window);
}

__attribute__((destructor)) static void report(void) {
  if (swaps > 0) printf("the overlay saw %d swaps\n", swaps);
}
