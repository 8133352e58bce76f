#include "capture/chunk_encoder.h"

#define ZSTD_STATIC_LINKING_ONLY  // For the name of a parameter; no unstable function is called.
#include <zstd.h>

#include <cstring>

#include "capture/bytes.h"
#include "capture/checksum.h"

namespace framelens::capture {
namespace {

// Below this a zstd frame's own bytes eat the gain.
constexpr size_t kLeastWorthCompressing = 32;

}  // namespace

ChunkEncoder::ChunkEncoder() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {}

// Returns nothing when compression gains nothing.
std::string_view ChunkEncoder::compress(const ColumnBytes& column) {
  if (column.bytes.size() < kLeastWorthCompressing) return {};
  ZSTD_CCtx* context = context_.get();
  ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters);
  if (column.content == ColumnBytes::Content::kSymbols) {
    // A negative level looks for matches only now and then, which still finds long repeats. It
    // would also turn off Huffman coding, which does nearly all of the work here.
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, -60);
    ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, 7);
    ZSTD_CCtx_setParameter(context, ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
  } else {
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
  }
  if (scratch_.size() < column.bytes.size()) scratch_.resize(column.bytes.size());
  const size_t size = ZSTD_compress2(context, scratch_.data(), column.bytes.size() - 1,
                                     column.bytes.data(), column.bytes.size());
  if (ZSTD_isError(size) != 0) return {};
  return {scratch_.data(), size};
}

std::string ChunkEncoder::encode(ChunkType type, std::span<const ColumnBytes> columns) {
  std::string chunk(sizeof(ChunkHeader), '\0');
  for (const ColumnBytes& column : columns) {
    const std::string_view compressed = compress(column);
    chunk.push_back(static_cast<char>(compressed.empty() ? Codec::kRaw : Codec::kZstd));
    put_varint(chunk, column.bytes.size());
    if (!compressed.empty()) put_varint(chunk, compressed.size());
    chunk += compressed.empty() ? column.bytes : compressed;
  }
  const std::string_view payload = std::string_view(chunk).substr(sizeof(ChunkHeader));
  ChunkHeader header{.type = static_cast<uint16_t>(type),
                     .columns = static_cast<uint16_t>(columns.size()),
                     .payload_bytes = static_cast<uint32_t>(payload.size()),
                     .payload_check = payload_check(payload)};
  kChunkMagic.copy(header.magic.data(), header.magic.size());
  header.header_check = header_check(header);
  std::memcpy(chunk.data(), &header, sizeof(header));
  return chunk;
}

}  // namespace framelens::capture
