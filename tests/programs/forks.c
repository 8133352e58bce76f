/* Forks four times inside a zone. Two children go on with zones, and two exec this program. */
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

static void shared(void) { FRAMELENS_ZONE("shared"); }

int main(int argc, char** argv) {
  shared();
  if (argc > 1) {
    FRAMELENS_ZONE("after exec");
    return 0;
  }
  FRAMELENS_ZONE("parent");
  for (int i = 0; i < 4; ++i) {
    if (fork() != 0) continue;
    for (int j = 0; j < 1000; ++j) {
      FRAMELENS_ZONE("child");
      shared();
    }
    if (i % 2 == 0) execl(argv[0], argv[0], "again", NULL);
    return 0;
  }
  /* This site gets the id that the children give to another. */
  FRAMELENS_ZONE("waiting");
  int failures = 0;
  for (int status = 0; wait(&status) > 0;) failures += status != 0;
  return failures;
}
