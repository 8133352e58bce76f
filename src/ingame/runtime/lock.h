// The lock around the runtime's rare work: new sites, new rings and ending threads.
#pragma once

#include <pthread.h>

namespace framelens::runtime {

// Only taken by a thread that is marked busy, so a signal handler never waits for its own thread.
// fork() does not take it; what it guards is consistent after every single store instead.
class ProcessLock {
 public:
  ProcessLock() { pthread_mutex_lock(&mutex); }
  ProcessLock(const ProcessLock&) = delete;
  ProcessLock& operator=(const ProcessLock&) = delete;
  ~ProcessLock() { pthread_mutex_unlock(&mutex); }

  static void reset_after_fork() { pthread_mutex_init(&mutex, nullptr); }

 private:
  static inline pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
};

}  // namespace framelens::runtime
