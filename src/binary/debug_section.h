// The contents of a DWARF section, decompressed if need be.
#pragma once

#include <memory>
#include <string_view>

#include "binary/byte_reader.h"
#include "binary/elf_image.h"

namespace framelens::binary {

// Must not outlive its image. Copies share one buffer.
class DebugSection {
 public:
  DebugSection() = default;
  // `name` is such as ".debug_info". Reads zlib and zstd, and the older ".zdebug_info".
  // A section that is absent or corrupt is empty.
  DebugSection(const ElfImage& image, std::string_view name);

  static bool exists(const ElfImage& image, std::string_view name);

  Bytes bytes() const { return bytes_; }

 private:
  void decompress(uint32_t method, Bytes packed, uint64_t size);

  Bytes bytes_;
  std::shared_ptr<uint8_t> buffer_;
};

}  // namespace framelens::binary
