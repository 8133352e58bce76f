// Compresses columns into the bytes of a chunk.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "capture/format.h"

struct ZSTD_CCtx_s;

namespace framelens::capture {

struct ColumnBytes {
  enum class Content {
    kGeneral,
    kSymbols,  // A byte each, from a small alphabet. Short repeats are chance, and not sought.
  };
  std::string_view bytes;
  Content content = Content::kGeneral;
};

// Holds a compression context, so each thread needs its own.
class ChunkEncoder {
 public:
  ChunkEncoder();
  std::string encode(ChunkType type, std::span<const ColumnBytes> columns);

 private:
  std::string_view compress(const ColumnBytes& column);

  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
  std::string scratch_;
};

}  // namespace framelens::capture
