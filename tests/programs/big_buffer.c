/* Works for 600 ms beneath a large local buffer that it hardly touches. */
#include <pthread.h>

#include "common.h"

static void* work(void* unused) {
  char buffer[30000];
  (void)snprintf(buffer, 16, "%p", unused);
  burn_ms(600);
  say(buffer);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  return pthread_join(thread, NULL);
}
