#include "ingame/gl/symbols.h"

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstdio>

namespace framelens::gl {
namespace {

constinit std::atomic<Dlsym> known_libc_dlsym{};
constinit std::atomic<Dlsym> known_next_dlsym{};

void* find_in(const char* path, const char* name) {
  void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  void* found = libc_dlsym()(library, name);
  dlclose(library);
  return object_at(found) == own_object() ? nullptr : found;
}

}  // namespace

Dlsym libc_dlsym() {
  // The C library comes before us if the user preloads it.
  for (void* scope : {RTLD_NEXT, static_cast<void*>(RTLD_DEFAULT)}) {
    if (known_libc_dlsym != nullptr) break;
    known_libc_dlsym = reinterpret_cast<Dlsym>(dlvsym(scope, "dlsym", "GLIBC_2.2.5"));
  }
  return known_libc_dlsym;
}

Dlsym next_dlsym() {
  if (known_next_dlsym == nullptr) {
    void* next = find_next("dlsym");
    known_next_dlsym = next != nullptr ? reinterpret_cast<Dlsym>(next) : libc_dlsym();
  }
  return known_next_dlsym;
}

const link_map* object_at(const void* address) {
  Dl_info info{};
  void* object = nullptr;
  if (dladdr1(address, &info, &object, RTLD_DL_LINKMAP) == 0) return nullptr;
  return static_cast<const link_map*>(object);
}

const link_map* own_object() { return object_at(&known_libc_dlsym); }

bool is_loaded_before(const link_map* first, const link_map* second) {
  // Walks only the objects before the preload, which are never unloaded.
  bool passed_second = false;
  for (const link_map* object = own_object(); object != nullptr; object = object->l_prev) {
    if (object == first) return passed_second;
    passed_second |= object == second;
  }
  return false;
}

void* find_next(const char* name) {
  // RTLD_NEXT goes by the return address, so this must not become a tail call.
  void* volatile found = libc_dlsym()(RTLD_NEXT, name);
  return found;
}

void* find_beside(const void* neighbour, const char* name) {
  const link_map* object = object_at(neighbour);
  return object != nullptr ? find_in(object->l_name, name) : nullptr;
}

void* find_anywhere(const char* name) {
  struct Walk {
    size_t to_skip;
    std::array<char, PATH_MAX> path;
  };
  // One name a walk, because dlopen() within the callback could deadlock.
  const auto copy_path = [](dl_phdr_info* object, size_t /*size*/, void* data) {
    Walk& walk = *static_cast<Walk*>(data);
    if (walk.to_skip-- > 0) return 0;
    std::snprintf(walk.path.data(), walk.path.size(), "%s", object->dlpi_name);
    return 1;
  };
  for (size_t index = 1;; ++index) {
    Walk walk{.to_skip = index};
    if (dl_iterate_phdr(copy_path, &walk) == 0) return nullptr;
    if (void* found = find_in(walk.path.data(), name)) return found;
  }
}

bool keep_loaded(const void* address) {
  const link_map* object = object_at(address);
  if (object != nullptr) dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  return object != nullptr;
}

}  // namespace framelens::gl
