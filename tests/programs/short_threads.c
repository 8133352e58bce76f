/* Runs 2,000 short threads, four at a time, and prints how many rings it then has mapped. */
#include <pthread.h>
#include <string.h>

#include "common.h"

static pthread_key_t key;

static void clean_up(void* unused) {
  (void)unused;
  FRAMELENS_ZONE("thread exit");
}

static void* work(void* unused) {
  FRAMELENS_THREAD_NAME("short");
  FRAMELENS_ZONE("job");
  pthread_setspecific(key, &key);
  return unused;
}

int main(void) {
  pthread_key_create(&key, clean_up);
  for (int round = 0; round < 500; ++round) {
    pthread_t ids[4];
    for (int i = 0; i < 4; ++i) pthread_create(&ids[i], NULL, work, NULL);
    for (int i = 0; i < 4; ++i) pthread_join(ids[i], NULL);
  }
  FILE* maps = fopen("/proc/self/maps", "r");
  if (maps == NULL) return 1;
  int rings = 0;
  for (char line[512]; fgets(line, sizeof(line), maps) != NULL;) {
    rings += strstr(line, "framelens-ring") != NULL;
  }
  printf("%d\n", rings);
  return fclose(maps);
}
