// call_loop COUNT: calls of a function that does next to nothing, back to back.
#include "timing.h"

// Long enough for uftrace to patch.
extern "C" [[gnu::noinline]] int64_t step(int64_t value) {
  asm volatile("" : "+r"(value));
  return (value ^ 0x12345) + 0x6789;
}

int main(int argc, char** argv) {
  return measure([&] {
    for (int64_t i = count_argument(argc, argv); i > 0; --i) step(i);
  });
}
