// Switches without a frame, some of whose cases GCC moves to a cold part that only their jump
// tables lead to. One part reads the red zone, and another is entered in its first bytes.
#include <stdio.h>

#define APART __attribute__((noinline))

APART __attribute__((cold)) int rare(int value) { return value * 5 + 3; }
APART __attribute__((cold)) int rarer(int value) { return value * 9 + 1; }

APART int with_locals(int choice, int seed) {
  int locals[8];
  for (int i = 0; i < 8; ++i) locals[i] = seed * i - choice;
  switch (choice) {
    case 0:
      return locals[seed & 7] + 2;
    case 1:
      return locals[seed & 1] * 7;
    case 2:
      return rare(locals[seed & 7]);
    case 3:
      return locals[seed & 3] - 11;
    case 4:
      return locals[seed & 6] ^ 5;
    case 5:
      return seed / 3;
    default:
      return locals[seed & 5] * seed;
  }
}

APART int with_trap(int seed, int choice) {
  switch (choice) {
    case 0:
      return seed + 2;
    case 1:
      return rare(seed);
    case 2:
      return rarer(seed);
    case 3:
      return seed * 7;
    case 4:
      return seed ^ 5;
    case 5:
      return seed / 3;
    case 6:
      __builtin_trap();
    default:
      return seed * seed;
  }
}

int main(int count, char** words) {
  for (int choice = count - 1; choice < 6; ++choice) {
    printf("%d %d\n", with_locals(choice, count + 4), with_trap(count + 4, choice));
  }
  return words == NULL;
}
