// The DWARF of one ELF file: its sections and its units.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "binary/debug_section.h"
#include "binary/dwarf_unit.h"
#include "binary/elf_image.h"

namespace framelens::binary {

// Only what names and lines need. Location lists and macros are never decompressed.
struct DwarfSections {
  DebugSection info, abbrev, str, line, line_str, str_offsets, addr, ranges, rnglists;
};

// The kernel maps 64 KB around each byte that is read, so a pass over the units of a huge file
// releases its pages as it goes.
inline constexpr size_t kUnitsBetweenReleases = 512;

// For one thread.
class DwarfFile {
 public:
  // `suffix` ends every section's name: ".dwo" in a split file. `supplement` is dwz's shared file.
  explicit DwarfFile(std::shared_ptr<const ElfImage> image, std::string_view suffix = {},
                     std::unique_ptr<DwarfFile> supplement = nullptr);
  DwarfFile(const DwarfFile&) = delete;
  DwarfFile& operator=(const DwarfFile&) = delete;

  const ElfImage& image() const { return *image_; }
  const DwarfSections& sections() const { return sections_; }
  DwarfFile* supplement() const { return supplement_.get(); }
  std::span<DwarfUnit> units() { return units_; }

  Die die_at(uint64_t offset);
  const AbbreviationTable& abbreviations(uint64_t offset, uint8_t offset_size);

 private:
  std::shared_ptr<const ElfImage> image_;
  std::unique_ptr<DwarfFile> supplement_;
  DwarfSections sections_;
  std::vector<DwarfUnit> units_;
  std::map<std::pair<uint64_t, uint8_t>, AbbreviationTable> abbreviations_;
};

}  // namespace framelens::binary
