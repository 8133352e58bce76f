// Finds the files that hold a module's debug information, in the places where gdb looks.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "binary/elf_image.h"

namespace framelens::binary {

struct SymbolSearch {
  std::vector<std::string> debug_folders;  // Searched before /usr/lib/debug.
  bool use_debuginfod = false;             // Has effect only if DEBUGINFOD_URLS is set.
  std::function<bool()> cancelled;         // Polled during downloads; may be empty.
};

// The separate debug file of `image`, verified by build id or checksum, or null. A file with
// DWARF is preferred to one with symbols alone.
std::shared_ptr<const ElfImage> find_debug_file(const ElfImage& image, const SymbolSearch& search);

// The file into which dwz moved what `debug_file` shares with others, or null.
std::shared_ptr<const ElfImage> find_supplementary_file(const ElfImage& debug_file,
                                                        const SymbolSearch& search);

// Where the .dwo file that the compiler wrote to `path` may be now. The caller verifies them.
std::vector<std::string> split_file_candidates(const ElfImage& image, const std::string& path,
                                               const SymbolSearch& search);

}  // namespace framelens::binary
