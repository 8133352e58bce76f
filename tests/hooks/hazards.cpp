// All that has broken other tools' function hooks. Each case prints what it computed, and
// hazards_test.py knows who calls whom in it.
#include <immintrin.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <coroutine>
#include <csetjmp>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "common.h"

extern "C" {

CALLED int leaf(int value) { return opaque(value) * 3 + 1; }

// Exceptions.

CALLED void clean_up() { std::printf("cleaned %d\n", opaque(1)); }
struct Guard {
  [[gnu::always_inline]] ~Guard() { clean_up(); }
};
CALLED int thrower(int value) {
  if (value % 2 != 0) throw value;
  return value;
}
CALLED int guarded(int value) {
  const Guard guard;
  return opaque(thrower(value));
}
CALLED int rethrower(int value) {
  try {
    return opaque(guarded(value));
  } catch (int) {
    leaf(value);
    throw;
  }
}
CALLED void case_exceptions() {
  for (int i = 0; i < opaque(4); ++i) {
    try {
      std::printf("returned %d\n", rethrower(i));
    } catch (int value) {
      std::printf("caught %d\n", leaf(value));
    }
  }
}

// longjmp.

jmp_buf landing;
CALLED void jumper(int value) {
  if (opaque(value) != 0) longjmp(landing, value);
}
CALLED int above_jumper(int value) {
  jumper(value);
  return opaque(value);
}
CALLED int compare(const void* /*a*/, const void* /*b*/) { return opaque(0); }
CALLED void case_longjmp() {
  static int i = 0;
  for (i = 1; i <= opaque(3); ++i) {
    if (setjmp(landing) == 0) above_jumper(i);
    // A callback lies deeper than the frames that were skipped.
    int pair[2] = {};
    std::qsort(pair, 2, sizeof(int), compare);
    std::printf("landed %d\n", leaf(i));
  }
}

// Tail calls, if the compiler makes them.

CALLED int is_odd(int value);
CALLED int is_even(int value) { return value == 0 ? 1 : is_odd(value - 1); }
CALLED int is_odd(int value) { return value == 0 ? 0 : is_even(value - 1); }
CALLED void case_tail_calls() { std::printf("even %d\n", leaf(is_even(opaque(5000)))); }

// Values in every kind of register, and on the stack.

CALLED double sum_of(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  for (int i = 0; i < count; ++i) {
    const int factor = va_arg(list, int);
    sum += factor * va_arg(list, double);
  }
  va_end(list);
  return sum;
}
CALLED long double scaled(long double value, long double by) { return value * by + 1; }
CALLED __int128 widened(long value) { return static_cast<__int128>(value) << 70 | value; }
[[gnu::target("avx")]] CALLED __m256d squared(__m256d value) { return value * value; }
[[gnu::target("avx")]] CALLED double with_avx(double first) {
  const __m256d result = squared(__m256d{first, 2, 3, 4});
  return result[0] + 10 * result[1] + 100 * result[2] + 1000 * result[3];
}
CALLED void case_values() {
  std::printf("%f\n", sum_of(9, 1, .1, 2, .2, 3, .3, 4, .4, 5, .5, 6, .6, 7, .7, 8, .8, 9, .9));
  std::printf("%.20Lf\n", scaled(opaque(1) / 3.0L, 7));
  std::printf("%ld\n", static_cast<long>(widened(opaque(5)) >> 64));
  if (__builtin_cpu_supports("avx")) std::printf("%f\n", with_avx(opaque(1)));
}

// GCC sees which registers `plain` leaves alone, and keeps values in them across the call.

[[gnu::noinline]] static int plain(int value) { return opaque(value) + opaque(7); }
CALLED void case_ipa_ra() {
  double a = opaque(1);
  double b = opaque(2);
  long c = opaque(3);
  long d = opaque(4);
  long e = opaque(5);
  for (int i = 0; i < opaque(10'000); ++i) {
    const int value = plain(i);
    a += value * b;
    b += 0.5;
    c += d ^ value;
    d += e;
    e ^= c >> 3;
  }
  std::printf("%f %f %ld %ld %ld\n", a, b, c, d, e);
}

// Signal handlers.

sigjmp_buf signal_landing;
CALLED void on_signal(int number) { std::printf("signal %d\n", leaf(number)); }
CALLED void on_other_stack(int number) { std::printf("signal %d\n", leaf(number)); }
CALLED void leave_signal(int number) {
  if (opaque(number) != 0) siglongjmp(signal_landing, 1);
}
CALLED int raiser(void (*handler)(int), int flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(SIGUSR1, &action, nullptr);
  raise(SIGUSR1);
  return opaque(leaf(1));
}
CALLED void case_signals() {
  static char memory[1 << 17];
  const stack_t stack{memory, 0, sizeof(memory)};
  sigaltstack(&stack, nullptr);
  raiser(on_signal, 0);
  raiser(on_other_stack, SA_ONSTACK);
  if (sigsetjmp(signal_landing, 1) == 0) raiser(leave_signal, SA_ONSTACK);
  std::printf("back %d\n", leaf(2));
}

// fork.

CALLED int in_child(int value) { return opaque(leaf(value)); }
CALLED int forker() {
  std::fflush(stdout);
  return opaque(fork());
}
CALLED void case_fork() {
  const int child = forker();
  if (child == 0) _exit(in_child(4));
  int status = 0;
  waitpid(child, &status, 0);
  std::printf("child %d\n", leaf(WEXITSTATUS(status)));
}

// pthread_exit.

CALLED void quitter() {
  if (opaque(1) != 0) pthread_exit(&landing);
}
CALLED void* thread_main(void* /*unused*/) {
  const Guard guard;
  quitter();
  return nullptr;
}
CALLED void case_pthread_exit() {
  for (int i = 0; i < opaque(3); ++i) {
    pthread_t thread{};
    void* result = nullptr;
    pthread_create(&thread, nullptr, thread_main, nullptr);
    pthread_join(thread, &result);
    std::printf("joined %d\n", result == &landing ? 1 : 0);
  }
}

// Deep recursion, and a frame larger than most stacks.

CALLED int descend(int depth) { return depth == 0 ? leaf(0) : opaque(descend(depth - 1)) + 1; }
CALLED int roomy() {
  volatile char buffer[1 << 20];
  buffer[0] = 2;
  return opaque(leaf(buffer[0]));
}
CALLED void case_recursion() { std::printf("%d %d\n", descend(opaque(50'000)), roomy()); }

// Fibers whose stacks adjoin, which are resumed by one thread after another.

constexpr int kFibers = 3;
constexpr size_t kStackBytes = 1 << 16;
ucontext_t fibers[kFibers];
ucontext_t scheduler;
CALLED int yield(int fiber) { return opaque(swapcontext(&fibers[fiber], &scheduler)); }
CALLED void fiber_main(int fiber) {
  for (int i = 0; i < opaque(2); ++i) {
    yield(fiber);
    std::printf("fiber %d\n", leaf(fiber));
  }
}
CALLED void* run_fibers(void* /*unused*/) {
  for (int i = 0; i < opaque(kFibers); ++i) {
    swapcontext(&scheduler, &fibers[i]);
    leaf(i);
  }
  return nullptr;
}
CALLED void case_fibers() {
  char stacks[kFibers][kStackBytes];
  for (int i = 0; i < kFibers; ++i) {
    getcontext(&fibers[i]);
    fibers[i].uc_stack = {stacks[i], 0, kStackBytes};
    fibers[i].uc_link = &scheduler;
    makecontext(&fibers[i], reinterpret_cast<void (*)()>(fiber_main), 1, i);
  }
  run_fibers(nullptr);
  for (int i = 0; i < opaque(2); ++i) {
    pthread_t thread{};
    pthread_create(&thread, nullptr, run_fibers, nullptr);
    pthread_join(thread, nullptr);
  }
}

// Fibers with a switch of the game's own, which go straight from one to the other.

void switch_stack(void** from, void* to);
asm(R"(
  .text
  .p2align 4
  .type switch_stack, @function
switch_stack:
  .irp register, rbx, rbp, r12, r13, r14, r15
    push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbp, rbx
    pop %\register
  .endr
  ret
  .size switch_stack, . - switch_stack
)");
void* stack_pointers[3];
CALLED void ping() {
  for (int i = 0; opaque(1) != 0; ++i) {
    std::printf("ping %d\n", leaf(i));
    switch_stack(&stack_pointers[0], stack_pointers[i < 3 ? 1 : 2]);
  }
}
CALLED void pong() {
  for (int i = 0; opaque(1) != 0; ++i) {
    std::printf("pong %d\n", leaf(i));
    switch_stack(&stack_pointers[1], stack_pointers[0]);
  }
}
CALLED void case_own_fibers() {
  constexpr size_t kWords = kStackBytes / 8;
  alignas(16) static void* stacks[2][kWords];
  stacks[1][kWords - 2] = reinterpret_cast<void*>(ping);
  stacks[0][kWords - 2] = reinterpret_cast<void*>(pong);
  stack_pointers[1] = &stacks[0][kWords - 8];
  switch_stack(&stack_pointers[2], &stacks[1][kWords - 8]);
  std::printf("done %d\n", leaf(0));
}

// Functions that look at where they were called from.

CALLED long caller_address() { return reinterpret_cast<long>(__builtin_return_address(0)); }
CALLED void case_return_address() {
  std::printf("%ld\n", caller_address() - reinterpret_cast<long>(case_return_address));
}

}  // extern "C"

// Coroutines.

struct Task {
  // NOLINTNEXTLINE(readability-identifier-naming)
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};
CALLED Task counter(int count) {
  for (int i = 0; i < count; ++i) {
    std::printf("counted %d\n", leaf(i));
    co_await std::suspend_always();
  }
}
extern "C" CALLED void case_coroutines() {
  const Task task = counter(opaque(3));
  while (!task.handle.done()) task.handle.resume();
  task.handle.destroy();
}

int main(int count, char** /*arguments*/) {
  case_exceptions();
  if (count > 1) return 0;
  case_longjmp();
  case_tail_calls();
  case_values();
  case_ipa_ra();
  case_signals();
  case_fork();
  case_pthread_exit();
  case_recursion();
  case_fibers();
  case_own_fibers();
  case_return_address();
  case_coroutines();
  return opaque(0);
}
