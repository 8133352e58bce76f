// The state of the hooks in this process, and what stubs.S defines.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "wire/channel.h"
#include "wire/hooks.h"

#pragma GCC visibility push(hidden)

extern "C" {
void framelens_hook_enter();
void framelens_hook_stubs();
void framelens_hook_loader();
void framelens_hook_empty_timed();
void framelens_hook_empty_counted();

// At a fixed distance from the stubs, whose call frame information refers to it.
extern std::array<std::byte, sizeof(framelens::wire::hooks::StubTable)> framelens_hook_table;
}

namespace framelens::hooks {

using namespace wire::hooks;

struct Session {
  wire::SessionKey key;
  std::optional<wire::SessionAddress> address;  // Made once, since that calls libc.
  uint32_t image;
  uint64_t libgcc_start;  // Around the code of libgcc_s, if it is loaded.
  uint64_t libgcc_end;
  bool has_global_unwinder;  // From the start, so one that dlopen brings is not used.
  std::atomic<bool> recording;
};
extern constinit Session session;

inline StubTable& stub_table() { return reinterpret_cast<StubTable&>(framelens_hook_table); }

}  // namespace framelens::hooks

#pragma GCC visibility pop
