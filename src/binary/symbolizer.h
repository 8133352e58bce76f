// Names the addresses of one module, from the best source that it can find.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "binary/debug_files.h"
#include "binary/elf_image.h"
#include "binary/inline_sites.h"
#include "binary/source_frame.h"

namespace framelens::binary {

// For one thread. Constructing it is free: the first call of any member looks for the debug file
// and opens it, which may mean a download. Results are not cached, so ask once for each address.
class Symbolizer {
 public:
  enum class Detail { kNone, kDynamicSymbols, kSymbols, kDebugInfo };

  Symbolizer(std::shared_ptr<const ElfImage> image, const SymbolSearch& search);
  Symbolizer(Symbolizer&&) noexcept;
  Symbolizer& operator=(Symbolizer&&) noexcept;
  ~Symbolizer();

  // The frames at an ELF virtual address: the innermost inlined one first, the real function last.
  // Each has the position within that function, which for the outer ones is a call site. A function
  // with no name is called after its start, as in "libfoo.so+0x1a2b0". Empty if nothing is known,
  // or if the file that would tell has been overwritten.
  std::vector<SourceFrame> resolve(uint64_t address);

  // What was inlined into the functions that start at these ELF virtual addresses. Reads only the
  // units that hold them. If the DWARF has been overwritten, the module counts as having none.
  InlineSites inline_sites(std::span<const uint64_t> entries);

  Detail detail();
  // Where the DWARF came from, or empty.
  std::string debug_file();

 private:
  class Sources;

  Sources& sources();

  std::shared_ptr<const ElfImage> image_;
  SymbolSearch search_;
  std::unique_ptr<Sources> sources_;
};

}  // namespace framelens::binary
