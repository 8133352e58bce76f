// The preload's own look-ups in the dynamic linker. None of them finds the preload's exports.
#pragma once

#include <link.h>

namespace framelens::gl {

using Dlsym = void* (*)(void* handle, const char* name);

// The C library's dlsym, and the one that the game would call without us: another tool may wrap it.
// Both may be used before any constructor has run, as sanitizers do.
Dlsym libc_dlsym();
Dlsym next_dlsym();

// The loaded object that holds `address`, or null.
const link_map* object_at(const void* address);
const link_map* own_object();
bool is_loaded_before(const link_map* first, const link_map* second);

// In the global scope, after the preload. A failure is left for dlerror() to tell.
void* find_next(const char* name);
// In the object that holds `neighbour`, and in those that it needs.
void* find_beside(const void* neighbour, const char* name);
// In any object, even one that was opened with RTLD_LOCAL.
void* find_anywhere(const char* name);

// Makes dlclose() leave the object that holds `address` in place. False if there is none.
bool keep_loaded(const void* address);

}  // namespace framelens::gl
