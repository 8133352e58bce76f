// How the entries of .debug_info are encoded: forms and abbreviations (DWARF 5 section 7.5).
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "binary/byte_reader.h"

namespace framelens::binary {

// An attribute's value as stored. Its unit turns it into a string, an address or an entry.
struct Attribute {
  uint32_t form = 0;  // 0 if the attribute is absent.
  uint64_t number = 0;
  std::string_view text;  // For DW_FORM_string.

  explicit operator bool() const { return form != 0; }
};

// `offset_size` is 4 or 8. An unknown form fails the reader.
Attribute read_attribute(ByteReader& reader, uint32_t form, uint8_t offset_size);

struct AttributeLayout {
  static constexpr uint8_t kVariableSize = 0xff;

  uint16_t name;
  uint16_t form;
  uint8_t size;
  uint64_t implicit_value;
};

struct Abbreviation {
  uint64_t code = 0;
  uint32_t tag = 0;
  bool has_children = false;
  // Lets most entries be stepped over without looking at their attributes.
  std::optional<uint32_t> fixed_size;
  std::span<const AttributeLayout> attributes;
};

class AbbreviationTable {
 public:
  // Reads the table that starts `bytes`, or just the abbreviation `only_code` of it.
  AbbreviationTable(Bytes bytes, uint8_t offset_size, uint64_t only_code = 0);
  AbbreviationTable(const AbbreviationTable&) = delete;
  AbbreviationTable& operator=(const AbbreviationTable&) = delete;

  const Abbreviation* find(uint64_t code) const {
    // Compilers number them from 1.
    if (code - 1 < entries_.size() && entries_[code - 1].code == code) return &entries_[code - 1];
    return search(code);
  }

 private:
  const Abbreviation* search(uint64_t code) const;

  std::vector<Abbreviation> entries_;  // Sorted by code.
  std::vector<AttributeLayout> layouts_;
};

}  // namespace framelens::binary
