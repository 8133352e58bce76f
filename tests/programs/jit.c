/* Runs generated code for 300 ms, and only then lists it in a perf map, whose path it prints. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common.h"

int main(void) {
  /* push rbp; mov rbp, rsp; 1: dec rdi; jnz 1b; pop rbp; ret */
  static const unsigned char loop[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
                                       0xcf, 0x75, 0xfb, 0x5d, 0xc3};
  void* code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, loop, sizeof(loop));
  mprotect(code, 4096, PROT_READ | PROT_EXEC);
  while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < 300000000) ((void (*)(long))code)(1000000);

  char path[64];
  (void)snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "w");
  if (map == NULL) return 1;
  (void)fprintf(map, "%lx %zx script:update all\n", (unsigned long)code, sizeof(loop));
  say(path);
  return fclose(map);
}
