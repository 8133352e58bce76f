#include "binary/plt_stubs.h"

#include <elf.h>

namespace framelens::binary {
namespace {

// The GOT slot that a stub starting at `offset` jumps through.
std::optional<uint64_t> slot_of_stub(const Section& table, uint64_t offset) {
  ByteReader reader(table.bytes, offset);
  if (ByteReader(reader).u32() == 0xfa1e0ff3) reader.skip(4);  // endbr64
  if (ByteReader(reader).u16() == 0xbb41) reader.skip(6);      // mov r11d, index (mold)
  if (ByteReader(reader).u8() == 0xf2) reader.skip(1);         // bnd
  if (reader.u16() != 0x25ff) return std::nullopt;             // jmp [rip + distance]
  const auto distance = reader.read<int32_t>();
  return table.address + reader.offset() + distance;
}

}  // namespace

PltStubs::PltStubs(const ElfImage& image) : sections_(image.sections()) {
  for (const Section& section : sections_) {
    if (section.name.starts_with(".plt") || section.name == ".iplt") tables_.push_back(section);
  }
}

std::optional<std::string_view> PltStubs::target_of(uint64_t address, const SymbolTable& symbols) {
  for (const Section& table : tables_) {
    const uint64_t offset = address - table.address;
    if (offset >= table.bytes.size()) continue;
    if (!targets_) read_relocations();
    for (const uint64_t stub_size : {8, 16}) {
      const auto slot = slot_of_stub(table, offset & -stub_size);
      const auto target = slot ? targets_->find(*slot) : targets_->end();
      if (target == targets_->end()) continue;
      if (!target->second.name.empty()) return target->second.name;
      if (const auto resolver = symbols.find(target->second.resolver)) return resolver->name;
    }
  }
  return std::nullopt;
}

void PltStubs::read_relocations() {
  targets_.emplace();
  const auto linked = [&](const Section& section) {
    return section.link < sections_.size() ? sections_[section.link] : Section{};
  };
  for (const Section& section : sections_) {
    if (section.type != SHT_RELA || !(section.flags & SHF_ALLOC)) continue;
    const Section symbols = linked(section);
    const Bytes names = linked(symbols).bytes;
    for (ByteReader reader(section.bytes); !reader.at_end();) {
      const auto relocation = reader.read<Elf64_Rela>();
      const uint64_t type = ELF64_R_TYPE(relocation.r_info);
      if (type == R_X86_64_IRELATIVE) {
        (*targets_)[relocation.r_offset].resolver = relocation.r_addend;
      } else if (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) {
        ByteReader symbol(symbols.bytes, ELF64_R_SYM(relocation.r_info) * sizeof(Elf64_Sym));
        (*targets_)[relocation.r_offset].name = string_at(names, symbol.read<Elf64_Sym>().st_name);
      }
    }
  }
}

}  // namespace framelens::binary
