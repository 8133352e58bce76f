// What the reader of one format implements. To add one, write its file, declare it here and list it
// in import.cpp.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "base/text_file.h"
#include "capture/batch.h"
#include "convert/import.h"

namespace framelens::convert {

// A file may be this large, also once it is unpacked.
inline constexpr uint64_t kMostInputBytes = uint64_t{4} << 30;

// What compressed data of this size may unpack to.
inline uint64_t most_unpacked_bytes(uint64_t packed) {
  return std::clamp(200 * packed, uint64_t{256} << 20, kMostInputBytes);
}

class Input {
 public:
  Input(const ImportOptions& options, std::string name, std::string bytes)
      : options_(options), name_(std::move(name)), bytes_(std::move(bytes)) {}

  const ImportOptions& options() const { return options_; }
  // Printable. Within an archive it is "trace.zip(trace.etl)".
  const std::string& name() const { return name_; }
  std::string_view bytes() const { return bytes_; }
  // As UTF-8 with LF line ends, however it was saved.
  std::string_view text() const {
    if (!text_) text_ = decode_text(bytes_);
    return *text_;
  }

  // An error about the file, or about a line of it.
  Error error(std::string_view message) const { return fail("{}: {}", name_, message); }
  Error error_at(size_t line, std::string_view message) const {
    return fail("{}:{}: {}", name_, line, message);
  }

 private:
  const ImportOptions& options_;
  std::string name_;
  std::string bytes_;
  mutable std::optional<std::string> text_;
};

struct Conversion {
  Imported imported;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
};

struct Importer {
  FormatName format;
  bool (*recognises)(const Input& input);
  // Adds every row but the end and the facts that all imports have.
  Result<Conversion> (*read)(const Input& input, capture::Batch& batch);
};

Importer chrome_json_importer();
Importer etl_importer();
Importer mangohud_importer();
Importer perf_script_importer();
Importer presentmon_importer();
Importer rocprof_csv_importer();
Importer rocprof_json_importer();
Importer umr_profile_importer();
Importer umr_waves_importer();

}  // namespace framelens::convert
