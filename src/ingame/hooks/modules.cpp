// Follows the dynamic loader's list of modules, and applies the recorder's plan for each. A module
// is patched before any of its code has run, so no thread can be in the bytes that change.
#include <link.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "ingame/hooks/connection.h"
#include "ingame/hooks/event_writer.h"
#include "ingame/hooks/start.h"

namespace framelens::hooks {
namespace {

constexpr uint64_t kReach = (uint64_t{1} << 31) - (1 << 20);
constexpr uint64_t kLowestAddress = 1 << 20;
constexpr uint64_t kSearchStep = 1 << 18;
constexpr int kPrivate = MAP_PRIVATE | MAP_ANONYMOUS;

struct Module {
  const link_map* map;
  uint64_t code_address;
  uint64_t code_bytes;
};

// The loader's lock guards these.
constinit std::array<Module, 4096> modules{};
constinit size_t module_count = 0;
constinit bool recorder_answers = true;
constinit Hindrance late_hindrance = Hindrance::kNone;

// The loader's own. The symbol may be that of a stale copy in the executable.
const r_debug& loader_state() {
  for (const ElfW(Dyn)* entry = _r_debug.r_map->l_ld; entry != nullptr && entry->d_tag != DT_NULL;
       ++entry) {
    if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr != 0) {
      return *reinterpret_cast<const r_debug*>(entry->d_un.d_ptr);
    }
  }
  return _r_debug;
}

uint64_t map_within_reach(const Offer& offer) {
  const auto reaches = [&](uint64_t address) {
    return std::max(offer.end, address + offer.code_bytes) - std::min(offer.start, address) <
           kReach;
  };
  const auto try_at = [&](uint64_t hint) -> uint64_t {
    const auto address = reinterpret_cast<uint64_t>(map_memory(hint, offer.code_bytes, kPrivate));
    if (address == 0 || reaches(address)) return address;
    system_call(SYS_munmap, address, offer.code_bytes);
    return 0;
  };
  const uint64_t below = (offer.start - offer.code_bytes) & -wire::kPageBytes;
  for (uint64_t hint = below; hint >= kLowestAddress && reaches(hint); hint -= kSearchStep) {
    if (const uint64_t address = try_at(hint)) return address;
  }
  // From the top, which leaves the heap that follows an executable room to grow.
  const uint64_t above = (offer.start + kReach - offer.code_bytes - 1) & -wire::kPageBytes;
  for (uint64_t hint = above; hint >= offer.end; hint -= kSearchStep) {
    if (const uint64_t address = try_at(hint)) return address;
  }
  return 0;
}

bool set_writable(const Plan& plan, bool writable) {
  bool all = true;
  for (const Plan::Pages& pages : plan.pages) {
    const int access = PROT_READ | PROT_EXEC | (writable || pages.writable ? PROT_WRITE : 0);
    if (pages.bytes > 0) all &= system_call(SYS_mprotect, pages.start, pages.bytes, access) == 0;
  }
  return all;
}

Outcome write_patches(const Plan& plan, std::span<const Patch> patches) {
  for (const Patch& patch : patches) {
    const auto* code = reinterpret_cast<const volatile uint8_t*>(patch.address);
    for (size_t i = 0; i < patch.size; ++i) {
      if (code[i] != patch.before[i]) return Outcome::kCodeDiffers;
    }
  }
  const bool writable = set_writable(plan, true);
  for (const Patch& patch : patches.first(writable ? patches.size() : 0)) {
    auto* code = reinterpret_cast<volatile uint8_t*>(patch.address);
    for (size_t i = 0; i < patch.size; ++i) code[i] = patch.after[i];
  }
  set_writable(plan, false);
  return writable ? Outcome::kPatched : Outcome::kNotWritable;
}

Outcome apply(const Plan& plan, const Descriptor& contents, const Module& module) {
  const uint64_t bytes = module.code_bytes + plan.patches * sizeof(Patch);
  const auto* mapped = map_memory<uint8_t>(0, bytes, MAP_PRIVATE, contents.get());
  if (mapped == nullptr) return Outcome::kNoRoom;
  Outcome outcome = Outcome::kNotWritable;
  if (system_call(SYS_pread64, contents.get(), module.code_address, module.code_bytes, 0) ==
          static_cast<int64_t>(module.code_bytes) &&
      system_call(SYS_mprotect, module.code_address, module.code_bytes, PROT_READ | PROT_EXEC) ==
          0) {
    outcome = write_patches(
        plan, {reinterpret_cast<const Patch*>(mapped + module.code_bytes), plan.patches});
  }
  system_call(SYS_munmap, mapped, bytes);
  return outcome;
}

Request request_for(const link_map& map) {
  Request request = make_request(RequestKind::kModule);
  request.hindrance = late_hindrance;
  request.bias = map.l_addr;
  request.dynamic_address = reinterpret_cast<uint64_t>(map.l_ld);
  request.is_executable = map.l_prev == nullptr;
  size_t size = 0;
  for (const char* next = map.l_name; next != nullptr && *next != '\0'; ++next) {
    if (size + 1 < request.name.size()) request.name[size++] = *next;
    if (*next == '/') size = 0;
  }
  request.name[size] = '\0';
  return request;
}

bool name_starts_with(const Request& request, std::string_view prefix) {
  return std::mismatch(prefix.begin(), prefix.end(), request.name.begin()).first == prefix.end();
}

// New modules have no symbols to look up yet, so this goes by the name. It comes after those that
// need it, and any later one may use it too.
void look_for_foreign_unwinder(const link_map* first) {
  if (session.has_global_unwinder) return;
  for (const link_map* map = first; map != nullptr; map = map->l_next) {
    if (name_starts_with(request_for(*map), "libunwind.so.8")) {
      late_hindrance = Hindrance::kForeignUnwinder;
    }
  }
}

void hook(Module& module) {
  const Request request = request_for(*module.map);
  if (name_starts_with(request, "libgcc_s.")) {
    session.libgcc_start = request.bias;
    session.libgcc_end = request.dynamic_address;
  }
  Connection connection;
  if (!connection.send(request)) return;
  Offer offer{};
  recorder_answers = connection.receive(offer);
  if (!recorder_answers || offer.code_bytes == 0) return;
  module.code_address = map_within_reach(offer);
  if (module.code_address != 0) module.code_bytes = offer.code_bytes;
  Plan plan{};
  Descriptor contents;
  const Placement placement{module.code_address, reinterpret_cast<uint64_t>(&framelens_hook_enter)};
  if (connection.send(placement) && connection.receive(plan, &contents)) {
    connection.send(apply(plan, contents, module));
  }
}

// Both lists are in the order of loading. Returns the first module that is not known yet.
const link_map* forget_unloaded_modules() {
  const link_map* next = loader_state().r_map;
  size_t kept = 0;
  for (const Module& module : std::span(modules).first(module_count)) {
    if (module.map == next) {
      modules[kept++] = module;
      next = next->l_next;
    } else if (module.code_bytes > 0) {
      system_call(SYS_munmap, module.code_address, module.code_bytes);
    }
  }
  module_count = kept;
  return next;
}

}  // namespace

void hook_new_modules() {
  const link_map* first = forget_unloaded_modules();
  look_for_foreign_unwinder(first);
  for (const link_map* map = first; map != nullptr && module_count < modules.size();
       map = map->l_next) {
    Module& module = modules[module_count++] = {.map = map};
    if (session.recording && recorder_answers) hook(module);
  }
}

// Standing in for dlopen would change whose search path it uses, and come after the constructors.
bool follow_loader() {
  constexpr uint32_t kEndbr64 = 0xFA1E0FF3;
  uint64_t address = loader_state().r_brk;
  if (address == 0 || address % 16 != 0) return false;
  if (*reinterpret_cast<const uint32_t*>(address) == kEndbr64) address += 4;
  const auto* code = reinterpret_cast<const uint8_t*>(address);
  // A return, and then the start of a long nop or an int3.
  const bool is_empty = code[0] == 0xC3 && (code[1] == 0x66 || code[1] == 0x0F || code[1] == 0xCC);
  const uint64_t distance = reinterpret_cast<uint64_t>(&framelens_hook_loader) - (address + 5);
  if (!is_empty || distance + kReach > 2 * kReach) return false;
  Patch patch{.address = address, .size = 5, .after = {0xE9}};
  for (size_t i = 0; i < patch.size; ++i) patch.before[i] = code[i];
  for (size_t i = 0; i < 4; ++i) patch.after[i + 1] = static_cast<uint8_t>(distance >> 8 * i);
  const Plan plan{.pages = {{{address & -wire::kPageBytes, wire::kPageBytes}}}};
  return write_patches(plan, {&patch, 1}) == Outcome::kPatched;
}

extern "C" void framelens_hook_on_loader_change() {
  if (!session.recording || loader_state().r_state != r_debug::RT_CONSISTENT) return;
  const bool has_calls = this_writer->owner == &this_writer;
  if (has_calls) put(EventKind::kPause);
  hook_new_modules();
  if (has_calls) put(EventKind::kNothing);
}

}  // namespace framelens::hooks
