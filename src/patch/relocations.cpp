#include "patch/relocations.h"

#include <elf.h>

namespace framelens::patch {

using binary::ByteReader;

Relocations read_relocations(const binary::ElfImage& image) {
  Relocations found;
  const std::vector<binary::Section> sections = image.sections();
  for (const binary::Section& section : sections) {
    if (section.type != SHT_RELA || (section.flags & SHF_ALLOC) == 0) continue;
    if (section.link >= sections.size() || sections[section.link].link >= sections.size()) continue;
    const binary::Section& symbols = sections[section.link];
    for (ByteReader reader(section.bytes); !reader.at_end();) {
      const auto entry = reader.read<Elf64_Rela>();
      const uint32_t type = ELF64_R_TYPE(entry.r_info);
      if (type == R_X86_64_RELATIVE) found.pointers.push_back(entry.r_addend);
      if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
      const auto symbol = ByteReader(symbols.bytes, ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym))
                              .read<Elf64_Sym>();
      const std::string_view name = binary::string_at(sections[symbols.link].bytes, symbol.st_name);
      if (name == "dlopen" || name == "dlmopen" || name == "dlsym" || name == "dlvsym") {
        found.caller_sensitive_slots.push_back(entry.r_offset);
      }
    }
  }
  return found;
}

bool has_text_relocations(const binary::ElfImage& image) {
  const auto section = image.section(".dynamic");
  for (ByteReader reader(section ? section->bytes : binary::Bytes()); !reader.at_end();) {
    const auto entry = reader.read<Elf64_Dyn>();
    if (entry.d_tag == DT_TEXTREL) return true;
    if (entry.d_tag == DT_FLAGS && (entry.d_un.d_val & DF_TEXTREL) != 0) return true;
  }
  return false;
}

}  // namespace framelens::patch
