// The function symbols of one .symtab or .dynsym.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "binary/elf_image.h"
#include "binary/range_index.h"

namespace framelens::binary {

struct Symbol {
  std::string_view name;
  uint64_t start;
  bool sized;             // If not, it is taken to reach the next symbol, which is only a guess.
  std::string_view file;  // As the compiler named it, if the symbol is local to one.
};

// Must not outlive its image.
class SymbolTable {
 public:
  SymbolTable() = default;
  // `type` is SHT_SYMTAB or SHT_DYNSYM.
  SymbolTable(const ElfImage& image, uint32_t type);

  bool empty() const { return symbols_.entries().empty(); }

  // Of several names for one function, gives the one that callers are likeliest to have written.
  std::optional<Symbol> find(uint64_t address) const;

  // The code of each function that has a size, in order of address.
  std::vector<AddressRange> sized_ranges() const;

  // The better known alias of an internal name, as malloc is of __libc_malloc; otherwise `name`.
  std::string_view public_name(std::string_view name) const;

  // The file that the symbol's function is local to. Empty for an external function, also for its
  // clones, whose symbols are local.
  std::string_view scope_file(const Symbol& symbol);

 private:
  struct Entry {
    uint32_t name;
    uint32_t file;
    bool sized;
  };

  Bytes names_;
  RangeIndex<Entry> symbols_;
  std::unordered_map<std::string_view, std::string_view> public_names_;
  std::vector<Entry> aliases_;  // The names that find() does not give.
  // The files, or "", that have a function of each name. Made when a clone is first asked about.
  std::unordered_multimap<std::string_view, std::string_view> files_by_name_;
};

}  // namespace framelens::binary
