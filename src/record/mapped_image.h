// Opens the ELF file behind a process's mapping. By the time we hear of a mapping, a hot reloader
// may have deleted the file or put another in its place.
#pragma once

#include <memory>
#include <string>

#include "base/process.h"
#include "binary/elf_image.h"

namespace framelens::record {

// What the kernel says about a mapped file. It gives at most one of the two.
struct FileIdentity {
  std::string build_id;
  uint64_t inode = 0;
};

// The path without the " (deleted)" that the kernel appends.
std::string original_path(const std::string& path);

// Null if the mapping is of no 64-bit ELF file, or that is out of reach.
std::shared_ptr<const binary::ElfImage> open_mapped_image(int pid, const MemoryMapping& mapping,
                                                          const FileIdentity& identity);

}  // namespace framelens::record
