// A library for game.c to load, which catches its own exception.
#include "common.h"

CALLED int plugin_throw(int value) { throw value + 1; }

extern "C" int plugin_run(int value) {
  try {
    return plugin_throw(value);
  } catch (int thrown) {
    return thrown;
  }
}
