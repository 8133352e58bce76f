// Turns another tool's file into a capture.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace framelens::convert {

struct ImportOptions {
  std::string input;
  std::string output;
  std::string format;  // If empty, the content tells.
  std::string chip;    // The AMD chip that ran the shaders, if the file does not say.
  std::vector<std::string> manifests;  // For the providers of an ETL file.
};

struct Imported {
  std::string what;       // "64,665 hits in 1 shader"
  std::string_view view;  // The one that shows it.
  std::vector<std::string> notes;
};

struct FormatName {
  std::string_view name;
  std::string_view description;
};

std::vector<FormatName> import_formats();

// On failure the output is as it was.
Result<Imported> import_file(const ImportOptions& options);

}  // namespace framelens::convert
