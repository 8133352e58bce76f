#include "binary/dwarf_forms.h"

#include <dwarf.h>

#include <algorithm>

namespace framelens::binary {
namespace {

uint8_t size_of_form(uint64_t form, uint8_t offset_size) {
  switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
      return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
      return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
      return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
      return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
      return 4;
    case DW_FORM_addr:
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
      return 8;
    case DW_FORM_data16:
      return 16;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_ref_addr:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
      return offset_size;
    default:
      return AttributeLayout::kVariableSize;
  }
}

}  // namespace

Attribute read_attribute(ByteReader& reader, uint32_t form, uint8_t offset_size) {
  if (form == DW_FORM_indirect) form = static_cast<uint32_t>(reader.uleb());
  Attribute attribute{form};
  switch (form) {
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
      attribute.number = reader.uleb();
      break;
    case DW_FORM_sdata:
      attribute.number = reader.sleb();
      break;
    case DW_FORM_string:
      attribute.text = reader.string();
      break;
    case DW_FORM_flag_present:
      attribute.number = 1;
      break;
    case DW_FORM_block:
    case DW_FORM_exprloc:
      reader.skip(reader.uleb());
      break;
    case DW_FORM_block1:
      reader.skip(reader.u8());
      break;
    case DW_FORM_block2:
      reader.skip(reader.u16());
      break;
    case DW_FORM_block4:
      reader.skip(reader.u32());
      break;
    case DW_FORM_data16:
      reader.skip(16);
      break;
    default:
      if (const uint8_t size = size_of_form(form, offset_size); size <= 8) {
        attribute.number = reader.number(size);
      } else {
        reader.fail();
      }
  }
  return attribute;
}

AbbreviationTable::AbbreviationTable(Bytes bytes, uint8_t offset_size, uint64_t only_code) {
  ByteReader reader(bytes);
  std::vector<size_t> ends;
  while (const uint64_t code = reader.uleb()) {
    const bool wanted = only_code == 0 || code == only_code;
    Abbreviation entry{code, static_cast<uint32_t>(reader.uleb()), reader.u8() != 0, 0};
    for (;;) {
      const auto name = static_cast<uint16_t>(reader.uleb());
      const auto form = static_cast<uint16_t>(reader.uleb());
      if (name == 0) break;
      const uint64_t value = form == DW_FORM_implicit_const ? reader.sleb() : 0;
      if (!wanted) continue;
      const uint8_t size = size_of_form(form, offset_size);
      layouts_.push_back({name, form, size, value});
      if (size == AttributeLayout::kVariableSize) entry.fixed_size.reset();
      if (entry.fixed_size) *entry.fixed_size += size;
    }
    if (!wanted) continue;
    entries_.push_back(entry);
    ends.push_back(layouts_.size());
    if (code == only_code) break;
  }
  for (size_t i = 0, start = 0; i < entries_.size(); start = ends[i++]) {
    entries_[i].attributes = std::span(layouts_).subspan(start, ends[i] - start);
  }
  if (!std::ranges::is_sorted(entries_, {}, &Abbreviation::code)) {
    std::ranges::sort(entries_, {}, &Abbreviation::code);
  }
}

const Abbreviation* AbbreviationTable::search(uint64_t code) const {
  const auto entry = std::ranges::lower_bound(entries_, code, {}, &Abbreviation::code);
  return entry != entries_.end() && entry->code == code ? &*entry : nullptr;
}

}  // namespace framelens::binary
