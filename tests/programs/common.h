/* What the test programs share. */
#pragma once

#include <framelens/framelens.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline int64_t clock_ns(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static inline void sleep_ms(long count) {
  struct timespec time = {count / 1000, count % 1000 * 1000000};
  while (nanosleep(&time, &time) != 0) {
  }
}

/* Uses this much CPU time, however busy the machine is, in the caller's own code. */
static inline __attribute__((always_inline)) void burn_ms(long count) {
  const int64_t until = clock_ns(CLOCK_THREAD_CPUTIME_ID) + count * 1000000;
  while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < until) {
    for (volatile int i = 0; i < 200000; i = i + 1) {
    }
  }
}

static inline long number_argument(int argc, char** argv, int index) {
  return index < argc ? strtol(argv[index], NULL, 10) : 0;
}

static inline void say(const char* line) {
  (void)puts(line);
  (void)fflush(stdout);
}

/* Lets a test decide when the program goes on. */
static inline void wait_for_line(void) {
  char line[64];
  if (fgets(line, sizeof(line), stdin) == NULL) return;
}
