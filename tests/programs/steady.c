/* A game that runs until its stdin has a line or ends, and then exits with 7. With an argument it
 * ignores SIGINT and SIGTERM. */
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "common.h"

static __attribute__((noinline)) void simulate(void) {
  FRAMELENS_ZONE("simulate");
  burn_ms(1);
}

int main(int argc, char** argv) {
  (void)argv;
  (void)signal(SIGINT, argc > 1 ? SIG_IGN : SIG_DFL);
  (void)signal(SIGTERM, argc > 1 ? SIG_IGN : SIG_DFL);
  FRAMELENS_THREAD_NAME("named early");
  printf("%d\n", getpid());
  (void)fflush(stdout);
  struct pollfd input = {STDIN_FILENO, POLLIN, 0};
  while (poll(&input, 1, 2) <= 0) {
    simulate();
    for (int i = 0; i < 100; ++i) {
      FRAMELENS_ZONE("tiny");
    }
    FRAMELENS_FRAME();
  }
  say("finished");
  return 7;
}
