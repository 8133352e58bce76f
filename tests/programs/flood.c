/* flood THREADS COUNT [wait]: each thread makes COUNT zones of "outer" around "inner", and the
 * first marks 100 frames. With `wait`, it waits for a line before and after. */
#include <pthread.h>

#include "common.h"

static long count;

static void* work(void* marks_frames) {
  for (long i = 1; i <= count; ++i) {
    FRAMELENS_ZONE("outer");
    {
      FRAMELENS_ZONE("inner");
    }
    if (marks_frames != NULL && i % (count / 100) == 0) FRAMELENS_FRAME();
  }
  return NULL;
}

int main(int argc, char** argv) {
  const long threads = number_argument(argc, argv, 1);
  count = number_argument(argc, argv, 2);
  FRAMELENS_ZONE("all");
  if (argc > 3) {
    say("ready");
    wait_for_line();
  }
  pthread_t ids[64];
  for (long i = 1; i < threads; ++i) pthread_create(&ids[i], NULL, work, NULL);
  work(&count);
  for (long i = 1; i < threads; ++i) pthread_join(ids[i], NULL);
  say("done");
  if (argc > 3) wait_for_line();
  return 0;
}
