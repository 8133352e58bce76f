// Names the stubs of the procedure linkage table (PLT), which have no symbols of their own.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "binary/elf_image.h"
#include "binary/symbol_table.h"

namespace framelens::binary {

// For one thread. Must not outlive its image.
class PltStubs {
 public:
  explicit PltStubs(const ElfImage& image);

  // The symbol that the stub at `address` jumps to. `symbols` names the targets within the image.
  std::optional<std::string_view> target_of(uint64_t address, const SymbolTable& symbols);

 private:
  struct Target {
    std::string_view name;
    uint64_t resolver;  // The function that picks an implementation, if there is no name.
  };

  void read_relocations();

  std::vector<Section> sections_;
  std::vector<Section> tables_;
  std::optional<std::unordered_map<uint64_t, Target>> targets_;  // By the address of the GOT slot.
};

}  // namespace framelens::binary
