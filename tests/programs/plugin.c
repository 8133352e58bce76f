/* A plug-in with one zone around one busy function, both named by the build. */

#include "common.h"

static __attribute__((noinline)) void WORK(void) { burn_ms(200); }

void run(void) {
  FRAMELENS_ZONE(ZONE_NAME);
  WORK();
}
