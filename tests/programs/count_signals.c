/* Shuts down for 300 ms after a SIGINT, and prints how many it got. */
#include <signal.h>

#include "common.h"

static volatile sig_atomic_t count;

static void on_signal(int unused) {
  (void)unused;
  count = count + 1;
}

int main(void) {
  const struct sigaction action = {.sa_handler = on_signal};
  sigaction(SIGINT, &action, NULL);
  say("ready");
  while (count == 0) sleep_ms(1);
  FRAMELENS_ZONE("shut down");
  sleep_ms(300);
  printf("%d\n", (int)count);
  return 0;
}
