// Finds the function, and the calls inlined into it, at an address of one unit.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "binary/dwarf_unit.h"
#include "binary/range_index.h"

namespace framelens::binary {

// The entry that all copies of a function, inlined or not, lead back to.
Die declaration_of(Die function);

// The first entry with the attribute on the way from `function` to its declaration. May be null.
Die holder_of(Die function, uint16_t attribute);

// One pass over the unit finds its functions; a function's inlined calls are indexed when it is
// first hit. For one thread.
class FunctionIndex {
 public:
  explicit FunctionIndex(DwarfUnit& unit);

  // The DW_TAG_subprogram. May be null.
  Die function_at(uint64_t address) const;

  // The DW_TAG_inlined_subroutine entries, innermost first, then the DW_TAG_subprogram.
  std::vector<Die> scopes_at(uint64_t address);

  // An address in an out-of-line copy of the function, if the unit has one.
  std::optional<uint64_t> address_of(const Die& declaration);

 private:
  struct Scope {
    uint64_t offset;
    uint32_t parent;
  };
  struct InlineTree {
    std::vector<Scope> scopes;  // The function first, and parents before their children.
    RangeIndex<uint32_t> ranges;
  };

  static InlineTree read_tree(const Die& function);

  DwarfUnit& unit_;
  RangeIndex<uint64_t> functions_;                  // To the offset of the entry.
  std::unordered_map<uint64_t, InlineTree> trees_;  // By the same.
  std::optional<std::unordered_map<const void*, uint64_t>> addresses_;
};

}  // namespace framelens::binary
