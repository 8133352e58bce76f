/* scribble SEED: a buggy game, whose stray writes land in its own ring and site table. */
#include <string.h>

#include "common.h"

static unsigned char* find_mapping(const char* name) {
  FILE* maps = fopen("/proc/self/maps", "r");
  if (maps == NULL) exit(1);
  unsigned long start = 0;
  for (char line[512]; fgets(line, sizeof(line), maps) != NULL;) {
    if (strstr(line, name) != NULL) start = strtoul(line, NULL, 16);
  }
  (void)fclose(maps);
  if (start == 0) exit(1);
  return (unsigned char*)start;
}

int main(int argc, char** argv) {
  unsigned seed = (unsigned)number_argument(argc, argv, 1);
  FRAMELENS_FRAME();
  unsigned char* ring = find_mapping("framelens-ring");
  unsigned char* sites = find_mapping("framelens-control") + 3584;
  for (int i = 0; i < 100000; ++i) {
    FRAMELENS_ZONE("static");
    FRAMELENS_ZONE_DYNAMIC("dynamic");
    FRAMELENS_COUNTER("counter", i);
    if (i % 100 == 0) FRAMELENS_FRAME();
    if (i % 10 == 0)
      ring[rand_r(&seed) % (i % 100 == 0 ? 512 : 300000)] = (unsigned char)rand_r(&seed);
    if (i % 5000 == 0) sites[rand_r(&seed) % 64] = (unsigned char)rand_r(&seed);
    if (i % 2000 == 0) sleep_ms(2);
  }
  say("done");
  return 0;
}
