// game CASE [ARGUMENT]: small games whose calls are known.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <framelens/framelens.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "common.h"

static const char* argument;

CALLED int tiny(int value) { return opaque(value) + 1; }
CALLED int repeat(int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += tiny(i) & 1;
  return sum;
}
CALLED int nap(int milliseconds) { return opaque(usleep(milliseconds * 1000)); }

// Frame n, from 1, has n calls of `physics`.
CALLED int physics(void) { return opaque(nap(2) + repeat(10)); }
CALLED int render(void) { return opaque(repeat(1)); }
CALLED void frames(void) {
  repeat(1000);
  FRAMELENS_FRAME();
  for (int frame = 1; frame <= 10; ++frame) {
    for (int i = 0; i < frame; ++i) physics();
    render();
    FRAMELENS_FRAME();
  }
}

CALLED void* worker(void* count) {
  repeat(*(int*)count);
  return NULL;
}
CALLED void threads(void) {
  int count = atoi(argument);
  for (int round = 0; round < 10; ++round) {
    pthread_t workers[4];
    for (int i = 0; i < 4; ++i) pthread_create(&workers[i], NULL, worker, &count);
    for (int i = 0; i < 4; ++i) pthread_join(workers[i], NULL);
  }
}

CALLED void* quitter(void* unused) { pthread_exit(unused); }
CALLED void quit(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, quitter, NULL);
  pthread_join(thread, NULL);
  opaque(nap(1200));
}

// Most of the signals come in the middle of a hook, and half never return to it.
static sigjmp_buf landing;
static volatile int signals;
CALLED int in_handler(int value) { return opaque(value) + opaque(2); }
CALLED void on_timer(int number) {
  for (int i = 0; i < 3; ++i) in_handler(number);
  if (++signals % 2 == 0 && argument != NULL) siglongjmp(landing, 1);
}
CALLED void storm(void) {
  static volatile long rounds;
  signal(SIGALRM, on_timer);
  if (sigsetjmp(landing, 1) == 0)
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  for (; signals < 2000; ++rounds) repeat(100);
  signal(SIGALRM, SIG_IGN);
  printf("%ld %d\n", rounds, signals);
}

// A tail call, and dlopen looks in the RUNPATH of whoever it returns to.
CALLED void* load(const char* name) { return dlopen(name, RTLD_NOW); }
CALLED void plugins(void) {
  for (int i = 0; i < 3; ++i) {
    void* library = load(argument);
    int (*run)(int) = (int (*)(int))dlsym(library, "plugin_run");
    printf("%d\n", run(run(i)));
    dlclose(library);
  }
}

static ucontext_t fiber;
static ucontext_t scheduler;
CALLED void waiting_fiber(void) {
  swapcontext(&fiber, &scheduler);
  opaque(nap(20));
}
CALLED void fibers(void) {
  static char stack[1 << 16];
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){stack, 0, sizeof(stack)};
  fiber.uc_link = &scheduler;
  makecontext(&fiber, waiting_fiber, 0);
  swapcontext(&scheduler, &fiber);
  nap(100);
  opaque(swapcontext(&scheduler, &fiber));
}

CALLED int middle(int count) { return opaque(repeat(count)); }
CALLED void spin(void) {
  while (clock() < CLOCKS_PER_SEC / 2) middle(10000);
}

// Prints its id, and calls on until its input ends.
CALLED void steady(void) {
  printf("%d\n", getpid());
  fflush(stdout);
  for (int next = 0; next != EOF; next = getchar()) {
    printf("%d\n", repeat(3000000));
    fflush(stdout);
  }
}

CALLED void no_descriptors(void) {
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
  threads();
}

CALLED void die(void) {
  repeat(1000);
  raise(SIGKILL);
}

CALLED void scribble(void) {
  repeat(1000);
  FILE* maps = fopen("/proc/self/maps", "r");
  if (maps == NULL) return;
  char line[512];
  while (fgets(line, sizeof(line), maps) != NULL) {
    if (strstr(line, "framelens-calls") == NULL) continue;
    unsigned char* ring = (unsigned char*)strtoul(line, NULL, 16);
    for (int round = 0; round < 200; ++round) {
      repeat(100);
      for (int i = 0; i < 2000; ++i) ring[4096 + rand() % (1 << 20)] = (unsigned char)rand();
      if (round % 50 == 49) ring[rand() % 8] ^= 0x55;
    }
  }
  fclose(maps);
  printf("%d\n", repeat(3000000));
}

CALLED void flood(void) { printf("%d\n", repeat(atoi(argument))); }

int main(int count, char** arguments) {
  static const struct {
    const char* name;
    void (*run)(void);
  } cases[] = {{"frames", frames},     {"threads", threads},
               {"storm", storm},       {"plugins", plugins},
               {"fibers", fibers},     {"spin", spin},
               {"steady", steady},     {"die", die},
               {"quit", quit},         {"no_descriptors", no_descriptors},
               {"scribble", scribble}, {"flood", flood}};
  argument = arguments[count > 1 ? 2 : 1];
  for (size_t i = 0; count > 1 && i < sizeof(cases) / sizeof(cases[0]); ++i) {
    if (strcmp(arguments[1], cases[i].name) == 0) cases[i].run();
  }
  return 0;
}
