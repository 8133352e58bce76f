// The line number program of one unit (DWARF 5 section 6.2).
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "binary/dwarf_unit.h"
#include "binary/range_index.h"

namespace framelens::binary {

// Constructing it reads only the header. The rows are not stored: the first look-up runs the
// program to leave a checkpoint every few dozen rows, and each runs it on from the nearest. For one
// thread.
class LineTable {
 public:
  struct Position {
    uint32_t file;
    uint32_t line;

    bool operator==(const Position&) const = default;
  };

  explicit LineTable(DwarfUnit& unit);

  // One for each sequence that covers the address. There are several where the linker folded
  // identical functions into one.
  std::vector<Position> find(uint64_t address);

  // The path of a file by its number, without "." and "..". Empty if there is no such file.
  std::string path(uint64_t file);

 private:
  struct File {
    std::string_view name;
    uint64_t folder = 0;
    std::string path;  // Made on first use.
  };
  struct Checkpoint {
    uint64_t offset;
    Position position;
  };

  bool read_header(DwarfUnit& unit, uint64_t offset);
  static std::vector<File> read_entries(ByteReader& reader, const DwarfUnit& unit,
                                        uint8_t offset_size);
  void read_old_entries(ByteReader& reader);
  void leave_checkpoints();
  template <typename Row>
  void run(uint64_t address, Checkpoint from, Row row) const;

  std::string_view compile_folder_;
  std::vector<File> folders_;
  std::vector<File> files_;
  Bytes program_;
  Bytes operand_counts_;
  uint8_t instruction_size_ = 1;
  int8_t line_base_ = 0;
  uint8_t line_range_ = 1;
  uint32_t line_range_inverse_ = 0;  // In 16.16 fixed point; divides any byte exactly.
  uint8_t first_special_ = 1;
  bool has_run_ = false;
  RangeIndex<Checkpoint> checkpoints_;
};

// `name` if it is absolute, and otherwise `name` within `folder`.
std::string path_within(std::string_view folder, std::string_view name);

}  // namespace framelens::binary
