/* die kill|segfault: finishes 50,000 zones, and then dies inside another. */
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#include "common.h"

int main(int argc, char** argv) {
  for (int i = 0; i < 50000; ++i) {
    FRAMELENS_ZONE("finished");
  }
  FRAMELENS_ZONE("fatal");
  {
    FRAMELENS_ZONE("last");
  }
  if (argc > 1 && strcmp(argv[1], "kill") == 0) (void)raise(SIGKILL);
  return *(volatile char*)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
