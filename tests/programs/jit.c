/* Runs generated code, and prints the path of each perf map that names it: "late" is named only
 * after it ran, and then a forked child runs "first" and "second" at the same address. */
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

/* push rbp; mov rbp, rsp; 1: dec rdi; jnz 1b; pop rbp; ret */
static const unsigned char loop[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
                                     0xcf, 0x75, 0xfb, 0x5d, 0xc3};
static void* code;

static void run_ms(long count) {
  const int64_t until = clock_ns(CLOCK_THREAD_CPUTIME_ID) + count * 1000000;
  while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < until) ((void (*)(long))code)(1000000);
}

static void name_code(const char* name) {
  char path[64];
  (void)snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "a");
  if (map == NULL) exit(1);
  (void)fprintf(map, "%lx %zx %s\n", (unsigned long)code, sizeof(loop), name);
  (void)fclose(map);
  say(path);
}

int main(void) {
  code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, loop, sizeof(loop));
  mprotect(code, 4096, PROT_READ | PROT_EXEC);
  run_ms(300);
  name_code("script:late");
  if (fork() != 0) return wait(NULL) < 0;
  name_code("script:first");
  run_ms(200);
  sleep_ms(1200);
  name_code("script:second");
  sleep_ms(800);
  run_ms(100);
  return 0;
}
