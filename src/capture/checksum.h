// The checksums of a chunk header.
#pragma once

#include <xxhash.h>

#include <cstddef>
#include <string_view>

#include "capture/format.h"

namespace framelens::capture {

inline uint64_t payload_check(std::string_view payload) {
  return XXH3_64bits(payload.data(), payload.size());
}

inline uint32_t header_check(const ChunkHeader& header) {
  return static_cast<uint32_t>(XXH3_64bits(&header, offsetof(ChunkHeader, header_check)));
}

}  // namespace framelens::capture
