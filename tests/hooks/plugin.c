// A library for game.c to load.
#include "common.h"

CALLED static int plugin_step(int value) { return opaque(value) + 1; }
__attribute__((constructor)) static void plugin_start(void) { opaque(plugin_step(0)); }
int plugin_run(int value) { return opaque(plugin_step(value)); }
