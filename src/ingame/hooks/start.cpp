#include "ingame/hooks/start.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include <cerrno>
#include <charconv>
#include <string_view>

#include "ingame/hooks/connection.h"
#include "ingame/hooks/event_writer.h"

namespace framelens::hooks {

constinit Session session{};

namespace {

// libc has yet to set `environ`.
wire::SessionKey key_in(char** environment) {
  const std::string_view name = kVariable;
  wire::SessionKey key;
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    const std::string_view entry = *environment;
    if (!entry.starts_with(name) || entry.size() <= name.size() || entry[name.size()] != '=') {
      continue;
    }
    std::from_chars(entry.begin() + name.size() + 1, entry.end(), key.value, 16);
  }
  return key;
}

// rdssp leaves its register alone unless a shadow stack is in use.
bool has_shadow_stack() {
  uint64_t pointer = 0;
  asm volatile("rdsspq %0" : "+r"(pointer));
  return pointer != 0;
}

// The libunwind of nongnu.org cannot pass a stub. Its version of libgcc's functions is used if it
// comes first.
bool is_foreign_unwinder(const void* raise) {
  const void* own_function = dlsym(RTLD_DEFAULT, "_ULx86_64_step");
  dlerror();
  Dl_info own{};
  Dl_info raiser{};
  return own_function != nullptr && raise != nullptr && dladdr(own_function, &own) != 0 &&
         dladdr(raise, &raiser) != 0 && own.dli_fbase == raiser.dli_fbase;
}

bool join_session() {
  session.address.emplace(session.key);
  Request hello = make_request(RequestKind::kHello);
  hello.stubs_address = reinterpret_cast<uint64_t>(&framelens_hook_stubs);
  if (has_shadow_stack()) {
    hello.hindrance = Hindrance::kShadowStack;
  } else {
    const void* raise = dlsym(RTLD_DEFAULT, "_Unwind_RaiseException");
    session.has_global_unwinder = raise != nullptr;
    if (is_foreign_unwinder(raise)) hello.hindrance = Hindrance::kForeignUnwinder;
    hello.cost = measure_cost();
    hello.follows_dlopen = follow_loader();
  }
  Connection connection;
  Welcome welcome{};
  Descriptor table;
  if (!connection.send(hello) || !connection.receive(welcome, &table)) return false;
  session.image = welcome.image;
  return hello.hindrance != Hindrance::kShadowStack &&
         map_memory(reinterpret_cast<uint64_t>(&framelens_hook_table), sizeof(StubTable),
                    MAP_SHARED | MAP_FIXED, table.get()) != nullptr;
}

[[gnu::constructor]] void on_load(int /*count*/, char** /*arguments*/, char** environment) {
  const int error = errno;
  find_next_functions();
  if (getauxval(AT_SECURE) == 0) session.key = key_in(environment);
  if (session.key.value != 0 && prepare_writers() && join_session()) {
    session.recording = true;
    hook_new_modules();
  }
  errno = error;
}

// The calls that are open when a process exits last until here.
[[gnu::destructor]] void on_exit() {
  if (this_writer->owner == &this_writer) put(EventKind::kNothing);
}

}  // namespace
}  // namespace framelens::hooks
