// Functions that are inlined in known places, into functions with known numbers of calls.
#include <cstdio>
#include <ctime>

#include "common.h"

#define INLINED [[gnu::always_inline]] inline

volatile int sink;

namespace math {
INLINED void blend(int value) { sink = sink * 3 + value; }
INLINED void inner(int value) { sink = sink ^ value; }
INLINED void outer(int value) {
  inner(value);
  sink = sink + 5;
}
INLINED void unused(int value) { sink = sink - value; }
INLINED void churn(int count) {
  for (int i = 0; i < count; ++i) sink = sink + i;
}
}  // namespace math

CALLED void first(int value) {
  math::blend(value);  // In first.
  sink = 1;
}
CALLED void second(int value) {
  math::blend(value);
  sink = 2;
}
CALLED void twice(int value) {
  math::outer(value);
  sink = 3;
  math::outer(value + 1);
}
CALLED void never_called(int value) {
  math::blend(value);
  math::unused(value);
}
CALLED void busy() {
  while (std::clock() < CLOCKS_PER_SEC / 4) math::churn(opaque(1'000'000));
}

int main(int count, char** /*arguments*/) {
  for (int i = 0; i < opaque(36); ++i) {
    first(i);
    second(i);
  }
  for (int i = 0; i < opaque(10); ++i) twice(i);
  if (count > 5) never_called(count);
  std::printf("%d\n", sink);
  if (count > 1) busy();
}
