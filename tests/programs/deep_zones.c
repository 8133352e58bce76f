/* Nests 20,000 zones. */

#include "common.h"

static void nest(int depth) {
  FRAMELENS_ZONE("nested");
  if (depth > 1) nest(depth - 1);
}

int main(void) {
  nest(20000);
  return 0;
}
