/* frames busy|idle: 200 ms of start-up, then 40 frames of 5 ms, but frame 25 takes 80 ms more. */
#include <string.h>

#include "common.h"

static __attribute__((noinline)) void load_level(void) { burn_ms(200); }
static __attribute__((noinline)) void update(void) { burn_ms(5); }
static __attribute__((noinline)) void hitch(void) {
  FRAMELENS_ZONE("hitch");
  burn_ms(80);
}

int main(int argc, char** argv) {
  const int busy = argc > 1 && strcmp(argv[1], "busy") == 0;
  load_level();
  FRAMELENS_FRAME();
  for (int frame = 1; frame <= 40; ++frame) {
    {
      FRAMELENS_ZONE("update");
      if (busy) update();
      if (!busy) sleep_ms(20);
      if (frame == 25) hitch();
    }
    FRAMELENS_FRAME();
  }
  return 0;
}
