/* Spends 600 ms in heavy(), through an inlined function, and 200 ms in light() on another thread.
 */
#include <pthread.h>

#include "common.h"

static volatile int calls;

static inline __attribute__((always_inline)) void inlined_step(void) { burn_ms(600); }
static __attribute__((noinline)) void heavy(void) { inlined_step(); }
static __attribute__((noinline)) void light(void) { burn_ms(200); }

static __attribute__((noinline)) void descend(int depth) {
  if (depth > 0) descend(depth - 1);
  if (depth == 0) heavy();
  calls = calls + 1;
}

static void* helper(void* unused) {
  pthread_setname_np(pthread_self(), "helper");
  light();
  calls = calls + 1;
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, helper, NULL);
  descend(20);
  return pthread_join(thread, NULL);
}
