#include "binary/dwarf_file.h"

#include <algorithm>

namespace framelens::binary {

DwarfFile::DwarfFile(std::shared_ptr<const ElfImage> image, std::string_view suffix,
                     std::unique_ptr<DwarfFile> supplement)
    : image_(std::move(image)), supplement_(std::move(supplement)) {
  const auto load = [&](std::string_view name) {
    return DebugSection(*image_, std::string(".debug_").append(name).append(suffix));
  };
  sections_ = {load("info"), load("abbrev"),   load("str"),
               load("line"), load("line_str"), load("str_offsets"),
               load("addr"), load("ranges"),   load("rnglists")};
  while (const auto unit = DwarfUnit::read(*this, units_.empty() ? 0 : units_.back().end())) {
    units_.push_back(*unit);
    if (units_.size() % kUnitsBetweenReleases == 0) image_->release_pages();
  }
}

Die DwarfFile::die_at(uint64_t offset) {
  const auto unit = std::ranges::upper_bound(units_, offset, {}, &DwarfUnit::end);
  return unit == units_.end() ? Die() : unit->die_at(offset);
}

const AbbreviationTable& DwarfFile::abbreviations(uint64_t offset, uint8_t offset_size) {
  ByteReader reader(sections_.abbrev.bytes(), offset);
  return abbreviations_
      .try_emplace({offset, offset_size}, reader.bytes(reader.remaining()), offset_size)
      .first->second;
}

}  // namespace framelens::binary
