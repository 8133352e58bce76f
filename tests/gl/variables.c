// A hand-written loader in a library, and with MAIN a program that links or opens it.
#include <dlfcn.h>
#include <stdio.h>

#ifndef MAIN
// NOLINTBEGIN(readability-identifier-naming)
void (*glGenerateMipmap)(const char*);
void (*glDrawArrays)(const char*);
// NOLINTEND(readability-identifier-naming)

static void called(const char* end) { printf("called%s", end); }

void load(void) {
  printf("%s, ", glGenerateMipmap || glDrawArrays ? "filled" : "empty");
  glGenerateMipmap = glDrawArrays = called;
  glGenerateMipmap(", ");
}

void draw(void) { glDrawArrays("\n"); }

#elif defined(LINKED)
extern void (*glDrawArrays)(const char*);  // NOLINT(readability-identifier-naming)
void load(void);

int main(void) {
  load();
  glDrawArrays("\n");
  return 0;
}

#else
int main(int count, char** words) {
  void* library = count == 2 ? dlopen(words[1], RTLD_NOW) : NULL;
  if (!library) return 1;
  ((void (*)(void))dlsym(library, "load"))();
  ((void (*)(void))dlsym(library, "draw"))();
  return 0;
}
#endif
