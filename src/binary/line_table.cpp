#include "binary/line_table.h"

#include <dwarf.h>

#include "base/text.h"
#include "binary/dwarf_file.h"

namespace framelens::binary {
namespace {

constexpr unsigned kRowsPerCheckpoint = 32;
constexpr size_t kMostTwins = 1024;  // Bounds a look-up in a corrupt table.
constexpr LineTable::Position kFirstPosition{1, 1};

// Units spell the path of one header in different ways, and its lines should add up.
std::string without_dots(std::string_view path) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(path, '/')) {
    if (part == ".." && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (!part.empty() && part != ".") {
      parts.emplace_back(part);
    }
  }
  return (path.starts_with('/') ? "/" : "") + join(parts, "/");
}

}  // namespace

std::string path_within(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  return std::string(folder).append("/").append(name);
}

// Calls row(address, checkpoint, ends_sequence) for each row, until that returns false.
template <typename Row>
void LineTable::run(uint64_t address, Checkpoint from, Row row) const {
  ByteReader reader(program_, from.offset);
  Position position = from.position;
  while (!reader.at_end()) {
    const uint8_t operation = reader.u8();
    if (operation >= first_special_) {
      const unsigned special = operation - first_special_;
      const unsigned instructions = special * line_range_inverse_ >> 16;
      address += uint64_t{instructions} * instruction_size_;
      position.line += line_base_ + special - instructions * line_range_;
      if (!row(address, Checkpoint{reader.offset(), position}, false)) return;
      continue;
    }
    switch (operation) {
      case DW_LNS_copy:
        if (!row(address, Checkpoint{reader.offset(), position}, false)) return;
        break;
      case DW_LNS_advance_pc:
        address += reader.uleb() * instruction_size_;
        break;
      case DW_LNS_advance_line:
        position.line += static_cast<uint32_t>(reader.sleb());
        break;
      case DW_LNS_set_file:
        position.file = static_cast<uint32_t>(reader.uleb());
        break;
      case DW_LNS_set_column:
        reader.uleb();
        break;
      case DW_LNS_negate_stmt:
        break;
      case DW_LNS_const_add_pc:
        address += uint64_t{(255U - first_special_) / line_range_} * instruction_size_;
        break;
      case DW_LNS_fixed_advance_pc:
        address += reader.u16();
        break;
      case 0: {
        ByteReader extended(reader.bytes(reader.uleb()));
        const uint8_t kind = extended.u8();
        if (kind == DW_LNE_set_address) address = extended.u64();
        if (kind != DW_LNE_end_sequence) break;
        if (!row(address, Checkpoint{reader.offset(), position}, true)) return;
        address = 0;
        position = kFirstPosition;
        break;
      }
      default:
        for (unsigned left = operand_counts_[operation - 1]; left > 0; --left) reader.uleb();
    }
  }
}

LineTable::LineTable(DwarfUnit& unit) : compile_folder_(unit.root().string(DW_AT_comp_dir)) {
  const Attribute offset = unit.root().attribute(DW_AT_stmt_list);
  if (offset && !read_header(unit, offset.number)) program_ = {};
}

void LineTable::leave_checkpoints() {
  has_run_ = true;
  unsigned rows = 0;  // Since the last checkpoint; 0 between sequences.
  bool discarded = false;
  uint64_t start = 0;
  Checkpoint last{};
  run(0, {0, kFirstPosition}, [&](uint64_t address, Checkpoint here, bool ends_sequence) {
    if (rows > 0 && rows < kRowsPerCheckpoint && !ends_sequence) {
      ++rows;
      return true;
    }
    if (rows == 0) {
      discarded = is_discarded(address);
    } else if (!discarded) {
      checkpoints_.add({start, address}, last);
    }
    start = address;
    last = here;
    rows = ends_sequence ? 0 : 1;
    return true;
  });
  checkpoints_.finish();
}

bool LineTable::read_header(DwarfUnit& unit, uint64_t offset) {
  ByteReader section(unit.file().sections().line.bytes(), offset);
  const auto [length, offset_size] = section.initial_length();
  ByteReader body(section.bytes(length));
  const uint16_t version = body.u16();
  if (version < 2 || version > 5) return false;
  if (version >= 5) body.skip(2);  // The sizes of an address and a segment selector.
  ByteReader header(body.bytes(body.number(offset_size)));
  program_ = body.bytes(body.remaining());
  instruction_size_ = header.u8();
  header.skip(version >= 4 ? 2 : 1);  // Operations per instruction, and default_is_stmt.
  line_base_ = header.read<int8_t>();
  line_range_ = header.u8();
  first_special_ = header.u8();
  operand_counts_ = header.bytes(first_special_ - 1);
  if (!header.ok() || line_range_ == 0) return false;
  line_range_inverse_ = (1U << 16) / line_range_ + 1;
  if (version >= 5) {
    folders_ = read_entries(header, unit, offset_size);
    files_ = read_entries(header, unit, offset_size);
  } else {
    read_old_entries(header);
  }
  return true;
}

std::vector<LineTable::File> LineTable::read_entries(ByteReader& reader, const DwarfUnit& unit,
                                                     uint8_t offset_size) {
  std::vector<std::pair<uint64_t, uint32_t>> columns(reader.u8());
  for (auto& [content, form] : columns) {
    content = reader.uleb();
    form = static_cast<uint32_t>(reader.uleb());
  }
  const uint64_t count = reader.uleb();
  std::vector<File> entries(count <= reader.remaining() ? count : 0);
  for (File& entry : entries) {
    for (const auto& [content, form] : columns) {
      const Attribute value = read_attribute(reader, form, offset_size);
      if (!reader.ok()) return {};
      if (content == DW_LNCT_path) entry.name = unit.string(value);
      if (content == DW_LNCT_directory_index) entry.folder = value.number;
    }
  }
  return entries;
}

// Before DWARF 5, both lists count from 1.
void LineTable::read_old_entries(ByteReader& reader) {
  folders_.push_back({compile_folder_});
  for (std::string_view name; !(name = reader.string()).empty();) folders_.push_back({name});
  files_.emplace_back();
  for (std::string_view name; !(name = reader.string()).empty();) {
    files_.push_back({name, reader.uleb()});
    reader.uleb();  // Time.
    reader.uleb();  // Size.
  }
}

std::vector<LineTable::Position> LineTable::find(uint64_t address) {
  if (!has_run_) leave_checkpoints();
  std::vector<Position> positions;
  checkpoints_.find(address, [&](const auto& entry) {
    Position& position = positions.emplace_back(entry.value.position);
    run(entry.range.start, entry.value, [&](uint64_t row_address, Checkpoint here, bool ends) {
      if (ends || row_address > address) return false;
      position = here.position;
      return true;
    });
    return positions.size() == kMostTwins;
  });
  return positions;
}

std::string LineTable::path(uint64_t file) {
  if (file >= files_.size() || files_[file].name.empty()) return {};
  File& entry = files_[file];
  if (entry.path.empty()) {
    std::string full(entry.name);
    if (entry.folder < folders_.size()) full = path_within(folders_[entry.folder].name, full);
    // Folder 0 is the compilation's own, and the others are relative to it.
    if (entry.folder != 0) full = path_within(compile_folder_, full);
    entry.path = without_dots(full);
  }
  return entry.path;
}

}  // namespace framelens::binary
