// same_lua CODE: runs Lua the same way each time. Lua hashes addresses and the clock, so it gets
// a heap and a stack at fixed addresses, and a clock that stands still.
#include <stddef.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>

// From Lua 5.4's manual, so that the lint needs no Lua.
// NOLINTBEGIN(readability-identifier-naming)
void* lua_newstate(void* (*allocate)(void*, void*, size_t, size_t), void* context);
void luaL_openlibs(void* state);
int luaL_loadstring(void* state, const char* code);
int lua_pcallk(void* state, int arguments, int results, int handler, ptrdiff_t context, void* then);
// NOLINTEND(readability-identifier-naming)

static char code[4096];
static int status;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
time_t time(time_t* unused) { return unused != NULL; }

static void* allocate(void* unused, void* old, size_t old_size, size_t size) {
  static _Alignas(16) char heap[64 << 20];
  static size_t used;
  (void)unused;
  if (size == 0 || used + size > sizeof(heap)) return NULL;
  char* block = heap + used;
  used += (size + 15) / 16 * 16;
  if (old != NULL) memcpy(block, old, old_size < size ? old_size : size);
  return block;
}

static void run_lua(void) {
  void* state = lua_newstate(allocate, NULL);
  luaL_openlibs(state);
  status = luaL_loadstring(state, code) || lua_pcallk(state, 0, 0, 0, 0, NULL);
}

// The same address with and without hooks, which take no room between frames.
static char stack[1 << 20];

int main(int count, char** arguments) {
  strncpy(code, arguments[count - 1], sizeof(code) - 1);
  ucontext_t outside;
  ucontext_t inside;
  getcontext(&inside);
  inside.uc_stack = (stack_t){stack, 0, sizeof(stack)};
  inside.uc_link = &outside;
  makecontext(&inside, run_lua, 0);
  swapcontext(&outside, &inside);
  return status;
}
