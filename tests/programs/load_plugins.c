/* Loads, runs and unloads each plug-in that it is given. It does not use the SDK itself. */
#include <dlfcn.h>

#include "common.h"

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    void* plugin = dlopen(argv[i], RTLD_NOW);
    if (plugin == NULL) return 1;
    ((void (*)(void))dlsym(plugin, "run"))();
    dlclose(plugin);
    if (dlopen(argv[i], RTLD_NOW | RTLD_NOLOAD) != NULL) return 2;
  }
  return 0;
}
