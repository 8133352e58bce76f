/* Makes 1,000 zones while it has no descriptor to spare, and then lives for a second. */
#include <sys/resource.h>

#include "common.h"

int main(void) {
  const struct rlimit none = {3, 3};
  if (setrlimit(RLIMIT_NOFILE, &none) != 0) return 1;
  for (int i = 0; i < 1000; ++i) {
    FRAMELENS_ZONE("homeless");
  }
  sleep_ms(1000);
  return 0;
}
