/* Uses every macro from C, and prints when "timed" began and ended, from inside and outside. */
#include <errno.h>

#include "common.h"

static int leave_early(int index) {
  FRAMELENS_ZONE("early");
  if (index % 2 == 0) return 1;
  FRAMELENS_ZONE("late");
  return 2;
}

int main(void) {
  errno = EDOM;
  FRAMELENS_THREAD_NAME("main in C");
  int sum = 0;
  for (int i = 0; i < 10; ++i) {
    char name[16];
    (void)snprintf(name, sizeof(name), "level %d", i % 2);
    FRAMELENS_ZONE_DYNAMIC(name);
    sum += leave_early(i);
    FRAMELENS_COUNTER("sum", sum);
    FRAMELENS_FRAME();
  }
  if (errno != EDOM) return 1;

  const int64_t before = clock_ns(CLOCK_MONOTONIC);
  FRAMELENS_ZONE_BEGIN(zone, "timed");
  const int64_t began = clock_ns(CLOCK_MONOTONIC);
  sleep_ms(250);
  FRAMELENS_MARK("slept");
  const int64_t ending = clock_ns(CLOCK_MONOTONIC);
  FRAMELENS_ZONE_END(zone);
  const int64_t after = clock_ns(CLOCK_MONOTONIC);
  printf("%ld %ld %ld %ld\n", (long)before, (long)began, (long)ending, (long)after);
  return 0;
}
