#include "binary/dwarf_unit.h"

#include <dwarf.h>

#include <algorithm>

#include "binary/dwarf_file.h"

namespace framelens::binary {
namespace {

bool is_address_index(uint32_t form) {
  return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
         (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

void add_range(uint64_t start, uint64_t end, std::vector<AddressRange>& ranges) {
  if (start < end && !is_discarded(start)) ranges.push_back({start, end});
}

void skip_attribute(ByteReader& reader, const AttributeLayout& layout, uint8_t offset_size) {
  if (layout.size != AttributeLayout::kVariableSize) {
    reader.skip(layout.size);
  } else {
    read_attribute(reader, layout.form, offset_size);
  }
}

}  // namespace

const void* Die::identity() const { return unit_ ? unit_->bytes_.data() + offset_ : nullptr; }

void Die::skip_attributes(ByteReader& reader) const {
  for (const AttributeLayout& layout : abbreviation_->attributes) {
    skip_attribute(reader, layout, unit_->offset_size_);
  }
}

Attribute Die::attribute(uint16_t name) const {
  if (!abbreviation_) return {};
  const auto layouts = abbreviation_->attributes;
  const auto wanted = std::ranges::find(layouts, name, &AttributeLayout::name);
  if (wanted == layouts.end()) return {};
  if (wanted->form == DW_FORM_implicit_const) return {wanted->form, wanted->implicit_value};
  ByteReader reader(unit_->bytes_, data_offset_);
  for (auto layout = layouts.begin(); layout != wanted; ++layout) {
    skip_attribute(reader, *layout, unit_->offset_size_);
  }
  const Attribute value = read_attribute(reader, wanted->form, unit_->offset_size_);
  return reader.ok() ? value : Attribute();
}

std::string_view Die::string(uint16_t name) const {
  const Attribute value = attribute(name);
  return value ? unit_->string(value) : std::string_view();
}

Die Die::reference(uint16_t name) const {
  const Attribute value = attribute(name);
  switch (value.form) {
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata:
      return unit_->die_at(unit_->offset_ + value.number);
    case DW_FORM_ref_addr:
      return unit_->file_->die_at(value.number);
    case DW_FORM_GNU_ref_alt:
      if (DwarfFile* other = unit_->file_->supplement()) return other->die_at(value.number);
      return {};
    default:
      return {};
  }
}

void Die::code_ranges(std::vector<AddressRange>& ranges) const {
  ranges.clear();
  if (const Attribute list = attribute(DW_AT_ranges)) return unit_->read_range_list(list, ranges);
  const Attribute high = attribute(DW_AT_high_pc);
  if (!high) return;
  const uint64_t start = unit_->address(attribute(DW_AT_low_pc));
  const bool absolute = high.form == DW_FORM_addr || is_address_index(high.form);
  add_range(start, absolute ? unit_->address(high) : start + high.number, ranges);
}

std::vector<Die> Die::children() const {
  std::vector<Die> children;
  for_each_descendant([&](const Die& die, size_t depth) {
    if (depth == 1) children.push_back(die);
  });
  return children;
}

std::optional<DwarfUnit> DwarfUnit::read(DwarfFile& file, uint64_t offset) {
  const Bytes section = file.sections().info.bytes();
  ByteReader reader(section, offset);
  const auto [length, offset_size] = reader.initial_length();
  if (length == 0 || length > reader.remaining()) return std::nullopt;
  DwarfUnit unit;
  unit.file_ = unit.address_file_ = &file;
  unit.bytes_ = section.first(reader.offset() + length);
  unit.offset_ = offset;
  unit.offset_size_ = offset_size;
  unit.version_ = reader.u16();
  uint8_t type = DW_UT_compile;
  uint8_t address_size = 0;
  if (unit.version_ >= 5) {
    type = reader.u8();
    address_size = reader.u8();
    unit.abbreviations_offset_ = reader.number(offset_size);
    if (type == DW_UT_skeleton || type == DW_UT_split_compile) unit.split_id_ = reader.u64();
  } else {
    unit.abbreviations_offset_ = reader.number(offset_size);
    address_size = reader.u8();
  }
  unit.root_offset_ = reader.offset();
  unit.may_hold_code_ = unit.version_ >= 3 && unit.version_ <= 5 && address_size == 8 &&
                        type != DW_UT_type && type != DW_UT_split_type;
  return unit;
}

Die DwarfUnit::die_at(uint64_t offset) {
  if (!may_hold_code_ || offset < root_offset_) return {};
  if (!abbreviations_) load();
  ByteReader reader(bytes_, offset);
  const Abbreviation* abbreviation = abbreviations_->find(reader.uleb());
  return abbreviation ? Die(this, abbreviation, offset, reader.offset()) : Die();
}

void DwarfUnit::load() {
  abbreviations_ = &file_->abbreviations(abbreviations_offset_, offset_size_);
  read_bases(root());
}

void DwarfUnit::peek_code_ranges(std::vector<AddressRange>& ranges) {
  ranges.clear();
  ByteReader reader(bytes_, root_offset_);
  const uint64_t code = reader.uleb();
  if (!may_hold_code_ || code == 0) return;
  ByteReader table_bytes(file_->sections().abbrev.bytes(), abbreviations_offset_);
  const AbbreviationTable table(table_bytes.bytes(table_bytes.remaining()), offset_size_, code);
  const Die root(this, table.find(code), root_offset_, reader.offset());
  read_bases(root);
  root.code_ranges(ranges);
}

void DwarfUnit::read_bases(const Die& root) {
  addresses_base_ = root.attribute(version_ >= 5 ? DW_AT_addr_base : DW_AT_GNU_addr_base).number;
  strings_base_ = root.attribute(DW_AT_str_offsets_base).number;
  ranges_base_ = root.attribute(DW_AT_rnglists_base).number;
  base_address_ = address(root.attribute(DW_AT_low_pc));
}

uint64_t DwarfUnit::split_id() {
  return version_ >= 5 ? split_id_ : root().attribute(DW_AT_GNU_dwo_id).number;
}

void DwarfUnit::attach_to_skeleton(DwarfUnit& skeleton) {
  const Die skeleton_root = skeleton.root();
  if (!abbreviations_) load();
  address_file_ = skeleton.file_;
  addresses_base_ = skeleton.addresses_base_;
  base_address_ = skeleton.base_address_;
  if (version_ >= 5) {
    // A .dwo file has one table of each kind, and offsets count from the end of its header.
    const uint64_t length_size = offset_size_ == 8 ? 12 : 4;
    strings_base_ = length_size + 4;
    ranges_base_ = length_size + 8;
  } else {
    ranges_base_ = skeleton_root.attribute(DW_AT_GNU_ranges_base).number;
  }
}

std::string_view DwarfUnit::string(const Attribute& attribute) const {
  const DwarfSections& sections = file_->sections();
  switch (attribute.form) {
    case DW_FORM_strp:
      return string_at(sections.str.bytes(), attribute.number);
    case DW_FORM_line_strp:
      return string_at(sections.line_str.bytes(), attribute.number);
    case DW_FORM_GNU_strp_alt:
      if (!file_->supplement()) return {};
      return string_at(file_->supplement()->sections().str.bytes(), attribute.number);
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index: {
      ByteReader reader(sections.str_offsets.bytes(),
                        strings_base_ + attribute.number * offset_size_);
      const uint64_t offset = reader.number(offset_size_);
      return reader.ok() ? string_at(sections.str.bytes(), offset) : std::string_view();
    }
    default:
      return attribute.text;
  }
}

uint64_t DwarfUnit::address(const Attribute& attribute) const {
  return is_address_index(attribute.form) ? indexed_address(attribute.number) : attribute.number;
}

uint64_t DwarfUnit::indexed_address(uint64_t index) const {
  return ByteReader(address_file_->sections().addr.bytes(), addresses_base_ + index * 8).u64();
}

// DWARF 5 section 2.17.3.
void DwarfUnit::read_range_list(const Attribute& attribute,
                                std::vector<AddressRange>& ranges) const {
  if (version_ < 5) return read_old_range_list(ranges_base_ + attribute.number, ranges);
  const Bytes section = file_->sections().rnglists.bytes();
  uint64_t offset = attribute.number;
  if (attribute.form == DW_FORM_rnglistx) {
    offset = ranges_base_ +
             ByteReader(section, ranges_base_ + offset * offset_size_).number(offset_size_);
  }
  ByteReader reader(section, offset);
  uint64_t base = base_address_;
  bool base_discarded = false;
  for (;;) {
    const uint8_t kind = reader.u8();
    const auto read_address = [&] {
      return kind >= DW_RLE_base_address ? reader.u64() : indexed_address(reader.uleb());
    };
    if (kind == DW_RLE_end_of_list || kind > DW_RLE_start_length) return;
    const uint64_t first = kind == DW_RLE_offset_pair ? base + reader.uleb() : read_address();
    if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx) {
      base = first;
      base_discarded = is_discarded(base);
    } else if (kind == DW_RLE_offset_pair) {
      const uint64_t end = base + reader.uleb();
      if (!base_discarded) add_range(first, end, ranges);
    } else if (kind == DW_RLE_start_end || kind == DW_RLE_startx_endx) {
      add_range(first, read_address(), ranges);
    } else {
      add_range(first, first + reader.uleb(), ranges);
    }
  }
}

void DwarfUnit::read_old_range_list(uint64_t offset, std::vector<AddressRange>& ranges) const {
  ByteReader reader(address_file_->sections().ranges.bytes(), offset);
  uint64_t base = base_address_;
  bool base_discarded = false;
  for (;;) {
    const uint64_t start = reader.u64();
    const uint64_t end = reader.u64();
    if (start == 0 && end == 0) return;
    if (start == ~uint64_t{0}) {
      base = end;
      base_discarded = is_discarded(base);
    } else if (!base_discarded) {
      add_range(base + start, base + end, ranges);
    }
  }
}

}  // namespace framelens::binary
