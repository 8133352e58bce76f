// Walks the chunks of a capture file, stepping over whatever is damaged.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "capture/format.h"

namespace framelens::capture {

struct Chunk {
  ChunkType type;  // May be one that this version does not know.
  size_t offset;
  std::span<const std::string_view> columns;  // Uncompressed. Valid during the visit only.
};

struct ChunkVisitor {
  // Returns false if the chunk's contents are malformed.
  std::function<bool(const Chunk&)> visit;
  // Chunks of these types have their checksums checked, but are neither decoded nor visited.
  std::vector<ChunkType> skipped;
};

struct Condition {
  size_t chunks = 0;
  size_t file_bytes = 0;
  bool closed = false;  // The end chunk is there.
  // A sentence for each thing that is wrong, without the file's name. Empty for a sound capture.
  std::vector<std::string> problems;
};

// Both fail only for what is no capture that this version can read. `name` is for that message.
Result<Condition> read_chunks(std::string_view name, std::string_view bytes,
                              const ChunkVisitor& visitor);
Result<Condition> read_chunks_from_file(const std::string& path, const ChunkVisitor& visitor);

}  // namespace framelens::capture
