// Tells a capture from another file, before that is overwritten.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/format.h"

namespace framelens::capture {

// False for a pipe or a device, which is not opened.
inline bool starts_as_capture(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, kFileMagic.size()> start{};
  return read(file.get(), start.data(), start.size()) > 0 &&
         std::string_view(start.data(), start.size()) == kFileMagic;
}

}  // namespace framelens::capture
