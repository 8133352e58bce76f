#include "capture/reader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>

#include "base/file.h"
#include "base/text.h"
#include "capture/bytes.h"
#include "capture/checksum.h"

namespace framelens::capture {
namespace {

constexpr size_t kMostProblemsListed = 5;

std::optional<ChunkHeader> chunk_header_at(std::string_view bytes, size_t offset) {
  ChunkHeader header{};
  if (offset + sizeof(header) > bytes.size()) return std::nullopt;
  std::memcpy(&header, bytes.data() + offset, sizeof(header));
  if (!bytes.substr(offset).starts_with(kChunkMagic)) return std::nullopt;
  if (header.header_check != header_check(header)) return std::nullopt;
  return header;
}

size_t next_chunk_after(std::string_view bytes, size_t offset) {
  do {
    offset = std::min(bytes.find(kChunkMagic, offset + 1), bytes.size());
  } while (offset < bytes.size() && !chunk_header_at(bytes, offset));
  return offset;
}

struct StoredColumn {
  Codec codec;
  uint64_t size;
  std::string_view bytes;
};

StoredColumn read_column(ByteReader& in) {
  const auto codec = static_cast<Codec>(in.byte());
  const uint64_t size = in.varint();
  return {codec, size, in.take(codec == Codec::kRaw ? size : in.varint())};
}

// A chunk may expand 30,000 times, and a real capture expands about 10 times. This looks ahead, so
// that a small file is refused before it has taken the machine's memory.
Status check_expansion(std::string_view name, std::string_view bytes) {
  constexpr uint64_t kAlwaysAllowedBytes = uint64_t{1} << 30;
  constexpr uint64_t kMostExpansion = 1000;
  constexpr size_t kLargestChecked = size_t{64} << 20;  // Its allowance exceeds most machines.
  if (bytes.size() > kLargestChecked || std::getenv("FRAMELENS_ANY_EXPANSION") != nullptr)
    return {};
  uint64_t expanded = 0;
  for (size_t offset = next_chunk_after(bytes, 0); offset < bytes.size();) {
    const ChunkHeader header = chunk_header_at(bytes, offset).value_or(ChunkHeader{});
    const std::string_view payload = bytes.substr(offset + sizeof(header), header.payload_bytes);
    const bool is_whole = payload_check(payload) == header.payload_check;
    ByteReader in(payload);
    for (size_t i = 0; is_whole && i < header.columns && !in.empty(); ++i)
      expanded += std::min<uint64_t>(read_column(in).size, kMaxChunkBytes);
    offset =
        next_chunk_after(bytes, is_whole ? offset + sizeof(header) + payload.size() - 1 : offset);
  }
  if (expanded <= std::max(kAlwaysAllowedBytes, kMostExpansion * bytes.size())) return {};
  return fail(
      "{} would expand from {} to {}, which is far more than a recording does. If it is one, and "
      "there is memory for it, set FRAMELENS_ANY_EXPANSION=1.",
      name, format_bytes(bytes.size()), format_bytes(expanded));
}

class ColumnDecoder {
 public:
  // Nothing if the payload is malformed. The views last until the next call.
  std::optional<std::span<const std::string_view>> decode(std::string_view payload, size_t count) {
    columns_.clear();
    buffers_.resize(count);
    ByteReader in(payload);
    uint64_t room = kMaxChunkBytes;
    for (std::string& buffer : buffers_) {
      const auto [codec, size, stored] = read_column(in);
      if (size > room || codec > Codec::kZstd) return std::nullopt;
      room -= size;
      if (codec == Codec::kRaw) {
        columns_.push_back(stored);
        continue;
      }
      buffer.resize(size);
      if (ZSTD_decompressDCtx(context_.get(), buffer.data(), size, stored.data(), stored.size()) !=
          size) {
        return std::nullopt;
      }
      columns_.emplace_back(buffer);
    }
    if (in.failed() || !in.empty()) return std::nullopt;
    return columns_;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::vector<std::string> buffers_;
  std::vector<std::string_view> columns_;
};

std::string_view hint_for_foreign(std::string_view bytes) {
  if (bytes.starts_with("\x1f\x8b") || bytes.starts_with("PK\x03\x04") ||
      bytes.starts_with("\x28\xb5\x2f\xfd")) {
    return "It is compressed: unpack it first.";
  }
  if (bytes.find("FLENS") < 16) {
    return "It looks like one that was copied as text: copy it again as a binary file.";
  }
  return "Make one with: framelens record -o FILE -- COMMAND";
}

Status check_file_header(std::string_view name, std::string_view bytes, Condition& condition) {
  if (bytes.empty()) {
    return fail("{} is empty, not a framelens capture. {}", name, hint_for_foreign(bytes));
  }
  if (!kFileMagic.starts_with(bytes.substr(0, kFileMagic.size()))) {
    if (!chunk_header_at(bytes, sizeof(FileHeader))) {
      return fail("{} is not a framelens capture: its first bytes are wrong. {}", name,
                  hint_for_foreign(bytes));
    }
    condition.problems.emplace_back("the first bytes are damaged");
  }
  if (bytes.size() < sizeof(FileHeader)) return {};
  FileHeader header{};
  std::memcpy(&header, bytes.data(), sizeof(header));
  if (header.version > kFormatVersion) {
    return fail(
        "{} has format version {} (at byte 8), which is newer than version {} of this framelens. "
        "Open it with a newer framelens.",
        name, header.version, kFormatVersion);
  }
  return {};
}

class DamageList {
 public:
  explicit DamageList(Condition& condition) : problems_(condition.problems) {}
  void add(size_t start, size_t end) {
    if (++count_ > kMostProblemsListed) return;
    problems_.push_back(
        fmt::format("bytes {} to {} are damaged, so what they held is missing", start, end - 1));
  }
  void finish() {
    if (count_ <= kMostProblemsListed) return;
    problems_.push_back(fmt::format("{} more places are damaged", count_ - kMostProblemsListed));
  }

 private:
  std::vector<std::string>& problems_;
  size_t count_ = 0;
};

// `passed` is told how far the walk has come.
Result<Condition> walk(std::string_view name, std::string_view bytes, const ChunkVisitor& visitor,
                       const std::function<void(size_t)>& passed) {
  Condition condition{.file_bytes = bytes.size()};
  if (const Status status = check_file_header(name, bytes, condition); !status) {
    return status.error();
  }
  if (const Status status = check_expansion(name, bytes); !status) return status.error();
  ColumnDecoder decoder;
  DamageList damage(condition);
  for (size_t offset = sizeof(FileHeader); offset < bytes.size();) {
    passed(offset);
    const auto header = chunk_header_at(bytes, offset);
    const size_t start = offset + sizeof(ChunkHeader);
    const bool whole = header && header->payload_bytes <= bytes.size() - start;
    const auto payload = whole ? bytes.substr(start, header->payload_bytes) : std::string_view();
    if (!whole || payload_check(payload) != header->payload_check) {
      // Bytes may have been removed as well as changed, so the header's size is not trusted.
      const size_t next = next_chunk_after(bytes, offset);
      const bool cut = next == bytes.size() && !whole && (header || start > bytes.size());
      if (!cut || condition.closed) damage.add(offset, next);
      offset = next;
      continue;
    }
    const auto type = static_cast<ChunkType>(header->type);
    const bool skipped = std::ranges::count(visitor.skipped, type) > 0;
    const auto columns = skipped ? std::nullopt : decoder.decode(payload, header->columns);
    if (skipped || (columns && visitor.visit({type, offset, *columns}))) {
      ++condition.chunks;
      condition.closed = condition.closed || type == ChunkType::kEnd;
    } else {
      damage.add(offset, start + payload.size());
    }
    offset = start + payload.size();
  }
  damage.finish();
  if (!condition.closed) {
    condition.problems.push_back(fmt::format(
        "the capture is truncated at byte {}: the recorder is still running or was killed, the "
        "disk was full, or a copy is incomplete",
        bytes.size()));
  }
  return condition;
}

// Gives back the pages behind it, so that reading a large file does not count as using memory.
Result<Condition> walk_mapping(std::string_view name, const Mapping& mapping,
                               const ChunkVisitor& visitor) {
  constexpr size_t kStep = size_t{2} << 20;
  size_t released = 0;
  const std::string_view bytes(reinterpret_cast<const char*>(mapping.data()), mapping.size());
  return walk(name, bytes, visitor, [&](size_t offset) {
    for (; released + kStep <= offset; released += kStep) {
      madvise(mapping.data() + released, kStep, MADV_DONTNEED);
    }
  });
}

}  // namespace

Result<Condition> read_chunks(std::string_view name, std::string_view bytes,
                              const ChunkVisitor& visitor) {
  return walk(name, bytes, visitor, [](size_t /*offset*/) {});
}

Result<Condition> read_chunks_from_file(const std::string& path, const ChunkVisitor& visitor) {
  const std::string name = printable(path);
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) {
    return fail("cannot open {}: {}", name, errno_text(errno));
  }
  if (S_ISDIR(status.st_mode)) return fail("{} is a folder. Name a .flens file in it.", name);
  if (S_ISREG(status.st_mode)) {
    const auto mapping = Mapping::map(file.get(), status.st_size, Mapping::Access::kRead);
    if (!mapping) return fail("cannot read {}: {}", name, mapping.error().message);
    return walk_mapping(name, *mapping, visitor);
  }
  if (!S_ISFIFO(status.st_mode)) return fail("{} is a device, not a framelens capture.", name);
  const auto bytes = read_all(file.get(), UINT64_MAX);
  if (!bytes) return fail("cannot read {}: {}", name, bytes.error().message);
  return read_chunks(name, *bytes, visitor);
}

}  // namespace framelens::capture
