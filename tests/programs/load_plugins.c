/* Loads, runs and unloads each plug-in that it is given. It does not use the SDK itself. An
 * argument that starts with "!" is a shell command, and "-" deletes the next plug-in once it is
 * loaded. */
#include <dlfcn.h>
#include <unistd.h>

#include "common.h"

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (argv[i][0] == '!' && system(argv[i] + 1) != 0) return 3;
    if (argv[i][0] == '!' || argv[i][0] == '-') continue;
    void* plugin = dlopen(argv[i], RTLD_NOW);
    if (plugin == NULL) return 1;
    if (argv[i - 1][0] == '-') unlink(argv[i]);
    ((void (*)(void))dlsym(plugin, "run"))();
    dlclose(plugin);
    if (dlopen(argv[i], RTLD_NOW | RTLD_NOLOAD) != NULL) return 2;
  }
  return 0;
}
