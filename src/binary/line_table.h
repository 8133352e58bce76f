// The line number program of one unit (DWARF 5 section 6.2).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/dwarf_unit.h"
#include "binary/range_index.h"

namespace framelens::binary {

// The rows are not stored. The program runs once to leave a checkpoint every few dozen rows, and
// a look-up runs it on from the nearest. For one thread.
class LineTable {
 public:
  struct Position {
    uint32_t file;
    uint32_t line;
  };

  explicit LineTable(DwarfUnit& unit);

  std::optional<Position> find(uint64_t address) const;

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
  RangeIndex<Checkpoint> checkpoints_;
};

// `name` if it is absolute, and otherwise `name` within `folder`.
std::string path_within(std::string_view folder, std::string_view name);

}  // namespace framelens::binary
