#include "binary/call_frame_table.h"

#include <dwarf.h>

namespace framelens::binary {
namespace {

// Both are relative to the start of .eh_frame_hdr.
struct SearchEntry {
  int32_t code;
  int32_t description;
};

uint64_t read_encoded_number(ByteReader& reader, uint8_t encoding) {
  switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
      return reader.u64();
    case DW_EH_PE_uleb128:
      return reader.uleb();
    case DW_EH_PE_udata2:
      return reader.u16();
    case DW_EH_PE_udata4:
      return reader.u32();
    case DW_EH_PE_sleb128:
      return reader.sleb();
    case DW_EH_PE_sdata2:
      return reader.read<int16_t>();
    case DW_EH_PE_sdata4:
      return reader.read<int32_t>();
    default:
      reader.fail();
      return 0;
  }
}

// `base` is the address of the reader's first byte.
uint64_t read_pointer(ByteReader& reader, uint8_t encoding, uint64_t base) {
  const uint64_t here = base + reader.offset();
  const uint64_t number = read_encoded_number(reader, encoding);
  if ((encoding & 0xf0) == DW_EH_PE_pcrel) return here + number;
  if ((encoding & 0xf0) != DW_EH_PE_absptr) reader.fail();
  return number;
}

// What CIEs and FDEs start with.
struct Record {
  ByteReader body;                        // Offsets are the section's.
  std::optional<uint64_t> common_offset;  // Absent in a CIE.
};

Record read_record(Bytes section, uint64_t offset, bool is_debug_frame) {
  ByteReader header(section, offset);
  const auto [length, offset_size] = header.initial_length();
  const uint64_t start = header.offset();
  header.skip(length);
  Record record{ByteReader(section.first(header.ok() ? header.offset() : 0), start)};
  if (is_debug_frame) {
    const uint64_t id = record.body.number(offset_size);
    if (id != ~uint64_t{0} >> (64 - 8 * offset_size)) record.common_offset = id;
  } else if (const uint32_t distance = record.body.u32()) {
    record.common_offset = start - distance;
  }
  return record;
}

}  // namespace

bool CallFrameTable::Frames::read_common(uint64_t offset, FrameDescription& description) const {
  auto [reader, common_offset] = read_record(bytes, offset, is_debug_frame);
  const uint8_t version = reader.u8();
  const std::string_view augmentation = reader.string();
  if (version >= 4) reader.skip(2);  // The sizes of an address and a segment selector.
  description.code_alignment = reader.uleb();
  description.data_alignment = reader.sleb();
  description.return_column = version == 1 ? reader.u8() : reader.uleb();
  description.has_augmentation_data = augmentation.starts_with('z');
  ByteReader data(reader.bytes(description.has_augmentation_data ? reader.uleb() : 0));
  for (const char letter : augmentation) {
    if (letter == 'R') description.pointer_encoding = data.u8();
    if (letter == 'P') read_encoded_number(data, data.u8());
    if (letter == 'L') data.skip(1);
    if (letter == 'S') description.signal_frame = true;
  }
  description.initial_instructions = reader.bytes(reader.remaining());
  return !common_offset && reader.ok() && data.ok();
}

std::optional<FrameDescription> CallFrameTable::Frames::read(uint64_t offset) const {
  auto [reader, common_offset] = read_record(bytes, offset, is_debug_frame);
  FrameDescription description;
  if (!common_offset || !read_common(*common_offset, description)) return std::nullopt;
  const uint64_t start = read_pointer(reader, description.pointer_encoding, address);
  description.code = {start, start + read_encoded_number(reader, description.pointer_encoding)};
  if (description.has_augmentation_data) reader.skip(reader.uleb());
  description.instructions = reader.bytes(reader.remaining());
  // The linker leaves the entries of discarded functions at address 0.
  if (!reader.ok() || start == 0) return std::nullopt;
  return description;
}

std::optional<FrameDescription> CallFrameTable::Frames::find(uint64_t code_address) {
  if (!offsets) {
    offsets.emplace();
    for (ByteReader reader(bytes); !reader.at_end(); reader.skip(reader.initial_length().length)) {
      if (const auto found = read(reader.offset())) offsets->add(found->code, reader.offset());
    }
    offsets->finish();
  }
  const auto* entry = offsets->find(code_address);
  return entry ? read(entry->value) : std::nullopt;
}

CallFrameTable::CallFrameTable(const ElfImage& image) : image_(&image) {
  if (const uint64_t header = image.eh_frame_header()) {
    ByteReader reader(image.bytes_at(header));
    const uint8_t version = reader.u8();
    const uint8_t pointer_encoding = reader.u8();
    const uint8_t count_encoding = reader.u8();
    const uint8_t table_encoding = reader.u8();
    eh_frame_.address = read_pointer(reader, pointer_encoding, header);
    if (version == 1 && reader.ok()) eh_frame_.bytes = image.bytes_at(eh_frame_.address);
    if (version == 1 && table_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
      search_table_ =
          reader.bytes(read_encoded_number(reader, count_encoding) * sizeof(SearchEntry));
    }
  }
  if (!search_table_.empty()) return;
  if (const auto section = image.section(".eh_frame")) {
    eh_frame_.bytes = section->bytes;
    eh_frame_.address = section->address;
  }
}

std::optional<FrameDescription> CallFrameTable::find_in_search_table(uint64_t address) const {
  const uint64_t base = image_->eh_frame_header();
  const auto entry = [&](size_t index) {
    return ByteReader(search_table_, index * sizeof(SearchEntry)).read<SearchEntry>();
  };
  size_t low = 0;
  for (size_t high = search_table_.size() / sizeof(SearchEntry); high - low > 1;) {
    const size_t middle = (low + high) / 2;
    (base + entry(middle).code <= address ? low : high) = middle;
  }
  return eh_frame_.read(base + entry(low).description - eh_frame_.address);
}

std::vector<AddressRange> CallFrameTable::ranges() {
  std::vector<AddressRange> ranges;
  for (ByteReader reader(search_table_); !reader.at_end();) {
    const uint64_t address = image_->eh_frame_header() + reader.read<SearchEntry>().description;
    if (const auto found = eh_frame_.read(address - eh_frame_.address)) {
      ranges.push_back(found->code);
    }
  }
  if (!search_table_.empty()) return ranges;
  eh_frame_.find(0);
  for (const auto& entry : eh_frame_.offsets->entries()) ranges.push_back(entry.range);
  return ranges;
}

std::optional<FrameDescription> CallFrameTable::find(uint64_t address) {
  auto found = search_table_.empty() ? eh_frame_.find(address) : find_in_search_table(address);
  if (found && found->code.contains(address)) return found;
  if (!debug_section_) debug_frame_.bytes = debug_section_.emplace(*image_, ".debug_frame").bytes();
  return debug_frame_.find(address);
}

}  // namespace framelens::binary
