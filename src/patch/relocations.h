// What a module's dynamic section and relocations mean for patching it.
#pragma once

#include <cstdint>
#include <vector>

#include "binary/elf_image.h"

namespace framelens::patch {

struct Relocations {
  // The slots of the global offset table for functions that act on who calls them, as dlopen does.
  std::vector<uint64_t> caller_sensitive_slots;
  // What the module's data points to within the module.
  std::vector<uint64_t> pointers;
};

Relocations read_relocations(const binary::ElfImage& image);

// Then the loader writes into the code after we do.
bool has_text_relocations(const binary::ElfImage& image);

}  // namespace framelens::patch
