// The library in LD_PRELOAD. Until OpenGL is called, it only keeps its exports from standing in for
// variables.
//
// Every way into the driver is a thunk that notes its Entry and jumps on. The first thunks are the
// exported functions. The rest are handed out by dlsym and the GetProcAddress functions, one for
// each name and real function, so that libraries which wrap one another stay apart.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "ingame/gl/entry_points.h"
#include "ingame/gl/preload_interface.h"
#include "ingame/gl/symbols.h"
#include "ingame/gl/variables.h"

#define FRAMELENS_NAME(name, hook) {#name},
#define FRAMELENS_EXPORTED_THUNK(name, hook) \
  ".globl " #name "\n.type " #name ", @function\n" #name ": thunk\n.size " #name ", 16\n"

namespace framelens::gl {
namespace {

// Not pointers, which every process would have to relocate.
constexpr std::array<char, 52> kNames[] = {FRAMELENS_GL_ENTRIES(FRAMELENS_NAME)};
constexpr size_t kExported = std::size(kNames);
constexpr size_t kSpareThunks = 2048;
constexpr size_t kThunkBytes = 16;
static_assert(sizeof(Entry) == 24 && offsetof(Entry, target) == 0, "as the assembly assumes");

// Either the answer to a dlsym, or the function that is to give it.
struct Route {
  void* answer;
  Dlsym forward;
};

}  // namespace

extern "C" {
[[gnu::visibility("hidden")]] extern char framelens_thunks[];
[[gnu::used]] constinit std::array<Entry, kExported + kSpareThunks> framelens_entries{};
[[gnu::used, gnu::tls_model("initial-exec")]] constinit thread_local Entry* framelens_entered{};
}

// dlsym forwards by a jump, since RTLD_NEXT and RTLD_DEFAULT depend on who calls.
asm(R"(
  .pushsection .text.framelens_thunks, "ax", @progbits
  .set next_entry, 0
  .macro thunk
    endbr64
    lea framelens_entries + next_entry(%rip), %r11
    {disp32} jmp framelens_enter
    .set next_entry, next_entry + 24
  .endm
  .balign 16
framelens_thunks:
  .cfi_startproc
)" FRAMELENS_GL_ENTRIES(FRAMELENS_EXPORTED_THUNK) R"(
  .type framelens_spare_thunks, @function
framelens_spare_thunks:
  .rept 2048
    thunk
  .endr
  .size framelens_spare_thunks, . - framelens_spare_thunks
  .cfi_endproc

  .type framelens_enter, @function
framelens_enter:
  .cfi_startproc
  mov (%r11), %r10
  test %r10, %r10
  jz 2f
1:mov framelens_entered@gottpoff(%rip), %rax
  mov %r11, %fs:(%rax)
  jmp *%r10
2:sub $120, %rsp
  .cfi_adjust_cfa_offset 120
  .set place, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, r11, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    movq %\register, place(%rsp)
    .set place, place + 8
  .endr
  mov %r11, %rdi
  mov 120(%rsp), %rsi
  call framelens_prepare
  mov %rax, %r10
  .set place, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, r11, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    movq place(%rsp), %\register
    .set place, place + 8
  .endr
  add $120, %rsp
  .cfi_adjust_cfa_offset -120
  jmp 1b
  .cfi_endproc
  .size framelens_enter, . - framelens_enter

  .globl dlsym
  .type dlsym, @function
dlsym:
  .cfi_startproc
  endbr64
  mov (%rsp), %rdx
  sub $24, %rsp
  .cfi_adjust_cfa_offset 24
  mov %rdi, (%rsp)
  mov %rsi, 8(%rsp)
  call framelens_route
  mov (%rsp), %rdi
  mov 8(%rsp), %rsi
  add $24, %rsp
  .cfi_adjust_cfa_offset -24
  test %rdx, %rdx
  jz 1f
  jmp *%rdx
1:ret
  .cfi_endproc
  .size dlsym, . - dlsym
  .popsection
)");

namespace {

constinit std::atomic<size_t> entries_used{kExported};
constinit std::atomic<FindHook> known_find_hook{};
constinit std::atomic<bool> has_started{false};

void* thunk_at(size_t index) { return framelens_thunks + index * kThunkBytes; }

bool is_thunk(const void* address) {
  return address >= thunk_at(0) && address < thunk_at(framelens_entries.size());
}

bool is_passive() {
  const char* value = std::getenv("FRAMELENS_NO_GL");
  return value != nullptr && *value != '\0' && std::strcmp(value, "0") != 0;
}

// Our own copy of `name`, if it is intercepted. Other names cost no call into the C library, whose
// functions a sanitizer that is still starting may have taken over.
const char* intercepted(const char* name) {
  if (name == nullptr) return nullptr;
  const char* rest = name[0] == 'e' ? name + 1 : name;
  if (rest[0] != 'g' || rest[1] != 'l' || rest[2] < 'A' || rest[2] > 'Z') return nullptr;
  for (const auto& known : kNames) {
    if (std::strcmp(known.data(), name) == 0) return known.data();
  }
  return nullptr;
}

void give_back_variables() { repair_variables(thunk_at(0), thunk_at(kExported)); }

[[gnu::constructor]] void start() {
  const int saved_errno = errno;
  give_back_variables();
  errno = saved_errno;
  has_started = true;
}

void* activate(Entry& entry, const char* name, void* real);

void* wrap(const char* name, void* real) {
  name = intercepted(name);
  if (name != nullptr) give_back_variables();
  if (name == nullptr || real == nullptr || is_thunk(real) || is_passive()) return real;
  const size_t used = std::min(entries_used.load(), framelens_entries.size());
  for (size_t index = kExported; index < used; ++index) {
    Entry& entry = framelens_entries[index];
    if (std::atomic_ref(entry.name).load() == name && entry.real == real) return thunk_at(index);
  }
  const size_t index = entries_used++;
  if (index >= framelens_entries.size()) return real;
  framelens_entries[index].real = real;
  std::atomic_ref(framelens_entries[index].name).store(name);
  if (known_find_hook != nullptr) activate(framelens_entries[index], name, real);
  return thunk_at(index);
}

// A library that gave a function through GetProcAddress has been called, and so is kept already.
void* wrap_symbol(const char* name, void* real) {
  if (real != nullptr && known_find_hook != nullptr) keep_loaded(real);
  return wrap(name, real);
}

void* find_real_beside(const void* neighbour, const char* name) {
  void* found = find_beside(neighbour, name);
  if (found == nullptr) found = find_anywhere(name);
  dlerror();
  return found;
}

constexpr Preload kPreload{.entered = []() -> const Entry* { return framelens_entered; },
                           .wrap = wrap,
                           .find_beside = find_real_beside,
                           .keep_loaded = keep_loaded};

FindHook load_hooks() {
  const char* own_path = own_object()->l_name;
  const char* slash = std::strrchr(own_path, '/');
  const int folder_bytes = slash != nullptr ? static_cast<int>(slash + 1 - own_path) : 0;
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%.*s%s", folder_bytes, own_path, kHooksLibrary);
  if (void* library = dlopen(path.data(), RTLD_NOW | RTLD_LOCAL)) {
    return reinterpret_cast<FindHook>(libc_dlsym()(library, kFindHookName));
  }
  std::fprintf(stderr, "framelens: OpenGL is not recorded: %s; install framelens again\n",
               dlerror());
  return [](const Preload* /*preload*/, const char* /*name*/) -> void* { return nullptr; };
}

void* hook_for(const char* name) {
  if (is_passive()) return nullptr;
  if (known_find_hook == nullptr) known_find_hook = load_hooks();
  return known_find_hook.load()(&kPreload, name);
}

// Returns where calls through the entry go from now on.
void* activate(Entry& entry, const char* name, void* real) {
  void* hook = hook_for(name);
  void* target = hook != nullptr ? hook : real;
  std::atomic_ref(entry.real).store(real);
  std::atomic_ref(entry.name).store(name);
  std::atomic_ref(entry.target).store(target);
  return target;
}

// Look-ups take the loader's lock. A plugin's constructor holds that, and may be waiting for the
// render thread, so none is left for the first call of a function in the middle of the game.
void activate_the_rest(const void* caller) {
  const size_t used = std::min(entries_used.load(), framelens_entries.size());
  for (size_t index = 0; index < used; ++index) {
    Entry& entry = framelens_entries[index];
    const char* name =
        index < kExported ? kNames[index].data() : std::atomic_ref(entry.name).load();
    if (name == nullptr || std::atomic_ref(entry.target).load() != nullptr) continue;
    void* real = index < kExported ? find_next(name) : entry.real;
    if (real == nullptr && caller != nullptr) real = find_beside(caller, name);
    // One that was looked up may be of a library that has been closed since.
    if (real != nullptr && keep_loaded(real)) activate(entry, name, real);
  }
}

// For a program that took a weak reference to one of our exports as proof that OpenGL is loaded.
void* do_nothing() { return nullptr; }

// Whether a look-up through `handle`, which is RTLD_NEXT or searches the global scope, would stop
// at our export.
bool reaches_export(void* handle, const char* name, const void* caller) {
  void* first = libc_dlsym()(RTLD_DEFAULT, name);
  if (handle != RTLD_NEXT) return is_thunk(first);
  const link_map* from = object_at(caller);
  if (!is_loaded_before(from, own_object())) return false;
  return is_thunk(first) || !is_loaded_before(from, object_at(first));
}

}  // namespace

// Runs at the first call through a thunk, and returns where that call goes.
extern "C" [[gnu::used]] void* framelens_prepare(Entry* entry, const void* caller) {
  const int saved_errno = errno;
  const auto index = static_cast<size_t>(entry - framelens_entries.data());
  const char* name = index < kExported ? kNames[index].data() : entry->name;
  void* real = index < kExported ? find_next(name) : entry->real;
  // A plugin that was opened with RTLD_LOCAL binds to our export, but has an OpenGL of its own.
  const bool is_local = real == nullptr;
  if (is_local) real = find_real_beside(caller, name);
  void* target = reinterpret_cast<void*>(do_nothing);
  if (real != nullptr) {
    keep_loaded(real);
    target = activate(*entry, name, real);
    activate_the_rest(is_local ? caller : nullptr);
  }
  dlerror();
  errno = saved_errno;
  return target;
}

// The last call into the dynamic linker on each path leaves dlerror() as the game expects it.
extern "C" [[gnu::used]] Route framelens_route(void* handle, const char* name, const void* caller) {
  const Route forward{.forward = next_dlsym()};
  // The first thing that a program does with a plugin is to look something up in it.
  if (has_started && handle != RTLD_NEXT) give_back_variables();
  if (intercepted(name) == nullptr) return forward;
  if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
    void* found = next_dlsym()(handle, name);
    if (!is_thunk(found)) return {.answer = wrap_symbol(name, found)};
    if (found >= thunk_at(kExported)) return {.answer = found};
  }
  // Our exports must not make it look as if OpenGL were loaded.
  if (!reaches_export(handle, name, caller) || find_next(name) != nullptr) return forward;
  if (handle == RTLD_DEFAULT) {
    if (void* local = find_beside(caller, name)) return {.answer = wrap_symbol(name, local)};
  }
  return {.answer = find_next(name)};
}

}  // namespace framelens::gl
