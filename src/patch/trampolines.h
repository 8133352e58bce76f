// The machine code that a plan comes to, once it is known where everything lies.
//
//   function:    jmp trampoline          trampoline:  push %rax; push %rcx
//   rest:        ...                                  lea body(%rip), %rax
//                                                     mov $code, %ecx
//                                                     jmp *enter(%rip)
//                                        body:        the moved instructions
//                                                     jmp rest
#pragma once

#include <span>
#include <vector>

#include "patch/entry_plan.h"
#include "wire/hooks.h"

namespace framelens::patch {

struct Addresses {
  uint64_t bias = 0;  // What the module's own addresses are off by in the process.
  uint64_t code = 0;
  uint64_t enter = 0;
};

// From `offset` in the code on, a thread is as if at `address`, with `pushed` more bytes of stack.
struct Origin {
  uint32_t offset;
  uint32_t pushed;
  uint64_t address;
};

struct Trampolines {
  std::vector<uint8_t> code;  // Its size does not depend on the addresses.
  std::vector<wire::hooks::Patch> patches;
  std::vector<Origin> origins;  // In order of offset.
  bool within_reach = true;     // Otherwise some distance did not fit, and the code is wrong.
};

Trampolines build_trampolines(std::span<const Entry> entries, const Addresses& addresses);

}  // namespace framelens::patch
