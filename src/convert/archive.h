// The files within gzip, zstd, xz, zip and tar files.
#pragma once

#include <functional>

#include "convert/importer.h"

namespace framelens::convert {

bool is_archive(std::string_view bytes);

struct Member {
  std::string name;  // Empty if the archive is one compressed file.
  std::string bytes;
};

// Visits each regular file. Their sizes are taken from `budget`, and it fails when that runs out.
Status unpack(const Input& archive, uint64_t& budget, const std::function<Status(Member)>& visit);

}  // namespace framelens::convert
