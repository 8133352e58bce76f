// Keeps the compiler from removing the calls that the tests count.
#pragma once

#ifdef __clang__
#define CALLED __attribute__((noinline))
#else
#define CALLED __attribute__((noipa))
#endif

// `value`, from where the compiler cannot see it. Around a call, it also prevents a tail call.
static inline __attribute__((always_inline)) int opaque(int value) {
  __asm__ volatile("" : "+r"(value));
  return value;
}
