/* Makes a zone, a mark and a counter with each argument as its name, and names its thread so. */

#include "common.h"

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    FRAMELENS_THREAD_NAME(argv[i]);
    FRAMELENS_ZONE_DYNAMIC(argv[i]);
    FRAMELENS_MARK(argv[i]);
    FRAMELENS_COUNTER(argv[i], -i);
  }
  return 0;
}
