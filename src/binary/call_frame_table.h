// Finds the call frame information (CFI) of a function in .eh_frame or .debug_frame.
// The formats are in DWARF 5 section 6.4.1 and the Linux Standard Base, "Exception Frames".
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "binary/byte_reader.h"
#include "binary/debug_section.h"
#include "binary/elf_image.h"
#include "binary/range_index.h"

namespace framelens::binary {

// A frame description entry (FDE) with what it inherits from its common information entry (CIE).
struct FrameDescription {
  AddressRange code;
  uint64_t code_alignment = 1;
  uint64_t data_alignment = 1;  // Two's complement.
  uint64_t return_column = 0;
  uint8_t pointer_encoding = 0;
  bool has_augmentation_data = false;
  bool signal_frame = false;
  Bytes initial_instructions;
  Bytes instructions;
};

// For one thread. Usable only while the image lives.
class CallFrameTable {
 public:
  // Cheap: the linker's search table is used in place, and a section without one is indexed when
  // it is first needed.
  explicit CallFrameTable(const ElfImage& image);

  std::optional<FrameDescription> find(uint64_t address);

  // The code of each description in .eh_frame, in order of address.
  std::vector<AddressRange> ranges();

 private:
  struct Frames {
    Bytes bytes;
    uint64_t address = 0;
    bool is_debug_frame = false;
    std::optional<RangeIndex<uint64_t>> offsets;

    bool read_common(uint64_t offset, FrameDescription& description) const;
    std::optional<FrameDescription> read(uint64_t offset) const;
    std::optional<FrameDescription> find(uint64_t code_address);
  };

  std::optional<FrameDescription> find_in_search_table(uint64_t address) const;

  const ElfImage* image_;
  Bytes search_table_;
  Frames eh_frame_;
  Frames debug_frame_{.is_debug_frame = true};
  std::optional<DebugSection> debug_section_;
};

}  // namespace framelens::binary
