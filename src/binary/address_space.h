// The executable mappings of one process.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "binary/elf_image.h"

namespace framelens::binary {

// Copy it when the process forks.
class AddressSpace {
 public:
  static constexpr uint32_t kNoModule = 0;

  struct Region {
    uint64_t start;
    uint64_t end;
    // An address in the process less `bias` is the image's virtual address or, without an image,
    // the offset in the file.
    uint64_t bias;
    std::shared_ptr<const ElfImage> image;
    uint32_t module;

    bool contains(uint64_t address) const { return address - start < end - start; }
  };

  // Replaces whatever overlaps, splitting older regions. `module` is the caller's own id.
  // `image` is null for anonymous memory and for a file that cannot be read.
  void map(uint64_t start, uint64_t end, uint64_t file_offset,
           std::shared_ptr<const ElfImage> image, uint32_t module);

  // Null if nothing is mapped there. Valid until the next map().
  const Region* find(uint64_t address) const;

 private:
  std::vector<Region> regions_;  // Sorted and disjoint.
};

}  // namespace framelens::binary
