/* Makes zones while a fast timer interrupts it with a handler that makes one too. Prints how often.
 */
#include <signal.h>
#include <sys/time.h>

#include "common.h"

static volatile sig_atomic_t handled;

static void on_timer(int unused) {
  (void)unused;
  FRAMELENS_ZONE("handler");
  handled = handled + 1;
}

int main(void) {
  const struct sigaction action = {.sa_handler = on_timer};
  sigaction(SIGALRM, &action, NULL);
  struct itimerval timer = {{0, 100}, {0, 100}};
  setitimer(ITIMER_REAL, &timer, NULL);
  for (int i = 0; i < 2000000; ++i) {
    FRAMELENS_ZONE("loop");
  }
  timer = (struct itimerval){{0, 0}, {0, 0}};
  setitimer(ITIMER_REAL, &timer, NULL);
  printf("%d\n", (int)handled);
  return 0;
}
