/* On one core, two threads compete for 150 ms each while a third sleeps 20 times. Prints the core.
 */
#include <pthread.h>
#include <sched.h>

#include "common.h"

static void* compete(void* unused) {
  pthread_setname_np(pthread_self(), "competitor");
  burn_ms(150);
  return unused;
}

static void* doze(void* unused) {
  pthread_setname_np(pthread_self(), "sleeper");
  for (int i = 0; i < 20; ++i) sleep_ms(10);
  return unused;
}

int main(void) {
  const int core = sched_getcpu();
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(core, &cores);
  if (sched_setaffinity(0, sizeof(cores), &cores) != 0) return 1;
  pthread_t ids[3];
  for (int i = 0; i < 3; ++i) pthread_create(&ids[i], NULL, i < 2 ? compete : doze, NULL);
  for (int i = 0; i < 3; ++i) pthread_join(ids[i], NULL);
  printf("%d\n", core);
  return 0;
}
