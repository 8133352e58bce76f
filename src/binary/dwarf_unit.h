// A unit of .debug_info and its debugging information entries (DIEs), for DWARF 3 to 5.
// Everything is read in place and on demand. What is corrupt reads as absent. For one thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "binary/dwarf_forms.h"
#include "binary/range_index.h"

namespace framelens::binary {

class DwarfFile;
class DwarfUnit;

// Linkers move the code that they discard to address 0, 1, -1 or -2.
inline bool is_discarded(uint64_t address) { return address + 2 < 4; }

// A cheap handle. Every operation on a null one gives nothing.
class Die {
 public:
  Die() = default;
  Die(DwarfUnit* unit, const Abbreviation* abbreviation, uint64_t offset, uint64_t data_offset)
      : unit_(unit), abbreviation_(abbreviation), offset_(offset), data_offset_(data_offset) {}

  explicit operator bool() const { return abbreviation_ != nullptr; }
  DwarfUnit& unit() const { return *unit_; }
  uint64_t offset() const { return offset_; }
  // Tells entries apart, across files too.
  const void* identity() const;
  uint32_t tag() const { return abbreviation_ ? abbreviation_->tag : 0; }

  Attribute attribute(uint16_t name) const;
  std::string_view string(uint16_t name) const;
  Die reference(uint16_t name) const;

  // Replaces the contents of `ranges`. Leaves out code that the linker discarded.
  void code_ranges(std::vector<AddressRange>& ranges) const;

  // Calls visit(die, depth) for all that lies beneath, in order. Children have depth 1.
  template <typename Visit>
  void for_each_descendant(Visit visit) const;
  std::vector<Die> children() const;

 private:
  void skip_attributes(ByteReader& reader) const;

  DwarfUnit* unit_ = nullptr;
  const Abbreviation* abbreviation_ = nullptr;
  uint64_t offset_ = 0;
  uint64_t data_offset_ = 0;
};

class DwarfUnit {
 public:
  // Reads the header at `offset`. Nothing if there is none.
  static std::optional<DwarfUnit> read(DwarfFile& file, uint64_t offset);

  DwarfFile& file() const { return *file_; }
  uint64_t offset() const { return offset_; }
  uint64_t end() const { return bytes_.size(); }
  // False for type units and for versions and address sizes that are not understood.
  bool may_hold_code() const { return may_hold_code_; }

  Die root() { return die_at(root_offset_); }
  Die die_at(uint64_t offset);
  // The root's code ranges, without keeping anything in memory.
  void peek_code_ranges(std::vector<AddressRange>& ranges);

  std::string_view string(const Attribute& attribute) const;

  // What ties a skeleton unit to its other half in a .dwo file (DWARF 5 section 3.1.2).
  uint64_t split_id();
  // Makes this unit of a .dwo file take addresses from the file that `skeleton` is in.
  void attach_to_skeleton(DwarfUnit& skeleton);

 private:
  friend class Die;

  void load();
  void read_bases(const Die& root);
  uint64_t address(const Attribute& attribute) const;
  uint64_t indexed_address(uint64_t index) const;
  void read_range_list(const Attribute& attribute, std::vector<AddressRange>& ranges) const;
  void read_old_range_list(uint64_t offset, std::vector<AddressRange>& ranges) const;

  DwarfFile* file_ = nullptr;
  DwarfFile* address_file_ = nullptr;
  Bytes bytes_;  // From the start of the section, so that offsets are the section's.
  uint64_t offset_ = 0;
  uint64_t root_offset_ = 0;
  uint64_t abbreviations_offset_ = 0;
  const AbbreviationTable* abbreviations_ = nullptr;
  uint16_t version_ = 0;
  uint8_t offset_size_ = 4;
  bool may_hold_code_ = false;
  uint64_t split_id_ = 0;
  uint64_t base_address_ = 0;
  uint64_t addresses_base_ = 0;
  uint64_t strings_base_ = 0;
  uint64_t ranges_base_ = 0;
};

template <typename Visit>
void Die::for_each_descendant(Visit visit) const {
  if (!abbreviation_ || !abbreviation_->has_children) return;
  ByteReader reader(unit_->bytes_, data_offset_);
  skip_attributes(reader);
  for (size_t depth = 1; depth > 0 && !reader.at_end();) {
    const uint64_t offset = reader.offset();
    const uint64_t code = reader.uleb();
    if (code == 0) {
      --depth;
      continue;
    }
    const Abbreviation* abbreviation = unit_->abbreviations_->find(code);
    if (!abbreviation) return;
    const Die die(unit_, abbreviation, offset, reader.offset());
    visit(die, depth);
    if (abbreviation->fixed_size) {
      reader.skip(*abbreviation->fixed_size);
    } else {
      die.skip_attributes(reader);
    }
    depth += abbreviation->has_children;
  }
}

}  // namespace framelens::binary
