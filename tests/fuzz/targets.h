// The parsers' fuzz targets. Each takes any bytes, and aborts if a promise of the product fails.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "analysis/query.h"
#include "base/file.h"

namespace framelens::fuzz {

void binary_target(std::string_view bytes);
void capture_target(std::string_view bytes);
void etl_target(std::string_view bytes);
void isa_target(std::string_view bytes);
void manifest_target(std::string_view bytes);
void regions_target(std::string_view bytes);
void rings_target(std::string_view bytes);
void settings_target(std::string_view bytes);
void spirv_target(std::string_view bytes);
void text_import_target(std::string_view bytes);

// Changes one column or chunk of a capture with `mutate`, and keeps its checksums right.
std::string mutate_capture(std::string_view bytes, unsigned seed,
                           const std::function<void(std::string&)>& mutate);

void require(bool holds, std::string_view what);
// What we wrote ourselves must obey the format, whatever it was made from.
void require_valid_capture(const std::string& path);
// Runs the views whose names match, and renders them in every format.
void render_views(const analysis::Query& query, const std::string& glob = "*");

// Bytes with a path. They cannot shrink, like a game's shared memory.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes, size_t size = 0);
  int fd() const { return file_.get(); }
  std::string path() const { return fmt::format("/proc/self/fd/{}", fd()); }

 private:
  UniqueFd file_;
};

// In a folder that is removed at exit.
std::string scratch_path(std::string_view name);

}  // namespace framelens::fuzz

// libFuzzer's entry. FRAMELENS_FUZZ_TARGET names the target.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
