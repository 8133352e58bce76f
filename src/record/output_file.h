// The file that a recording goes to. What it held is kept until the game has really started.
#pragma once

#include <optional>
#include <string>

#include "base/file.h"

namespace framelens::record {

class OutputFile {
 public:
  // Checks that the file can be written. With no path it is kDefaultOutput.
  static Result<OutputFile> reserve(const std::optional<std::string>& path);

  OutputFile(OutputFile&&) = default;
  // Removes a file that reserve() made and that was never taken.
  ~OutputFile();

  const std::string& path() const { return path_; }
  bool is_regular() const { return regular_; }

  // Leaves only a header in the file. An earlier capture under the default name is first renamed to
  // NAME.old.
  Result<UniqueFd> take();

 private:
  OutputFile() = default;

  std::string path_;
  UniqueFd file_;
  bool created_ = false;
  bool regular_ = false;
  bool keep_old_ = false;
};

// Checks that the file may be replaced. Returns its path, with links resolved.
Result<std::string> claim_file(const std::string& path);

}  // namespace framelens::record
