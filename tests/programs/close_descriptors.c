/* Closes every descriptor between zones, as daemons do, and reuses the numbers. */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "common.h"

static void* work(void* unused) {
  FRAMELENS_ZONE("new thread");
  return unused;
}

int main(void) {
  FRAMELENS_ZONE("before");
  for (int fd = 3; fd < 300; ++fd) dup2(STDOUT_FILENO, fd);
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
  FRAMELENS_ZONE("after");
  for (int fd = 3; fd < 300; ++fd) {
    if (fcntl(fd, F_GETFD) < 0) return 1;
  }
  return 0;
}
