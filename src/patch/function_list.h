// The functions of a module, from its call frame information and its symbols.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "binary/debug_files.h"
#include "binary/elf_image.h"

namespace framelens::patch {

// Why a function cannot be patched.
enum class Obstacle : uint8_t {
  kNone,
  kNotAnEntry,  // No call leads here: it is a cold part, or where a process or thread starts.
  kRuntime,     // An unwinder, or a helper with a calling convention of its own.
  kUndecodable,
  kTooShort,
  kJumpedInto,
  kLoopsToEntry,
  kImmovable,
};

struct Function {
  uint64_t size() const { return end - start; }

  uint64_t start = 0;
  uint64_t end = 0;
  std::string symbol;  // Empty in a stripped file.
  std::string scope_file;
  Obstacle obstacle = Obstacle::kNone;

  // Found by scan_code().
  bool needs_return_address = false;  // It must see the real one, and so cannot be timed.
  bool switches_stacks = false;
  bool is_tiny = false;  // A few instructions, with no loop and no call.
  bool has_indirect_jump = false;
  bool falls_through = false;
};

// In order of address, and disjoint.
std::vector<Function> list_functions(const binary::ElfImage& image,
                                     const binary::SymbolSearch& search);

}  // namespace framelens::patch
