// How the preload, which is in every recorded process, works with the hooks, which it loads at the
// first call to OpenGL. The two are always installed together.
#pragma once

namespace framelens::gl {

// One way into the driver: a name, and the function that the game would have got for it.
struct Entry {
  void* target;  // Where a call goes. Null until the first.
  void* real;
  const char* name;
};

struct Preload {
  // The entry that this thread came through last.
  const Entry* (*entered)();
  // What to give the game in place of `real`.
  void* (*wrap)(const char* name, void* real);
  // The function `name` as the library that holds `neighbour` sees it, or null.
  void* (*find_beside)(const void* neighbour, const char* name);
  // Makes dlclose() leave the library that holds `address` in place.
  bool (*keep_loaded)(const void* address);
};

inline constexpr const char* kHooksLibrary = "libframelens_gl_hooks.so";
inline constexpr const char* kFindHookName = "framelens_gl_find_hook";
using FindHook = void* (*)(const Preload* preload, const char* name);

}  // namespace framelens::gl
