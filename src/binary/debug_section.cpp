#include "binary/debug_section.h"

#include <elf.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <zstd.h>

#include "base/file.h"

namespace framelens::binary {
namespace {

constexpr uint32_t kZstd = 2;             // ELFCOMPRESS_ZSTD, which glibc 2.36 does not define.
constexpr uint64_t kHighestRatio = 1032;  // Deflate's limit. A larger claim is corrupt.
constexpr uint64_t kLargestInMemory = uint64_t{128} << 20;

std::optional<Section> find_section(const ElfImage& image, std::string_view name) {
  if (auto section = image.section(name)) return section;
  return image.section(std::string(".z").append(name.substr(1)));
}

// A huge section goes to a nameless file, so that the kernel can evict it in favour of the game.
void* map_scratch_file(uint64_t size) {
  const UniqueFd fd(open("/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (!fd || fallocate(fd.get(), 0, 0, static_cast<off_t>(size)) != 0) return MAP_FAILED;
  return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd.get(), 0);
}

void* map_memory(uint64_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return memory;
  // Taking the page faults one by one costs nearly as much as decompressing.
  if (size <= kLargestInMemory) madvise(memory, size, MADV_POPULATE_WRITE);
  return memory;
}

bool inflate(Bytes packed, void* out, uint64_t size) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return state && libdeflate_zlib_decompress(state.get(), packed.data(), packed.size(), out, size,
                                             nullptr) == LIBDEFLATE_SUCCESS;
}

}  // namespace

DebugSection::DebugSection(const ElfImage& image, std::string_view name) {
  const auto section = find_section(image, name);
  if (!section) return;
  ByteReader reader(section->bytes);
  if (section->flags & SHF_COMPRESSED) {
    const auto header = reader.read<Elf64_Chdr>();
    decompress(header.ch_type, reader.bytes(reader.remaining()), header.ch_size);
  } else if (section->name != name) {
    reader.skip(4);  // "ZLIB", then a big-endian size.
    const uint64_t size = __builtin_bswap64(reader.u64());
    decompress(ELFCOMPRESS_ZLIB, reader.bytes(reader.remaining()), size);
  } else {
    bytes_ = section->bytes;
  }
}

bool DebugSection::exists(const ElfImage& image, std::string_view name) {
  return find_section(image, name).has_value();
}

void DebugSection::decompress(uint32_t method, Bytes packed, uint64_t size) {
  if (size == 0 || size / kHighestRatio > packed.size()) return;
  void* memory = size > kLargestInMemory ? map_scratch_file(size) : MAP_FAILED;
  const bool in_file = memory != MAP_FAILED;
  if (!in_file) memory = map_memory(size);
  if (memory == MAP_FAILED) return;
  std::shared_ptr<uint8_t> buffer(static_cast<uint8_t*>(memory),
                                  [size](uint8_t* start) { munmap(start, size); });
  const bool whole = method == kZstd
                         ? ZSTD_decompress(memory, size, packed.data(), packed.size()) == size
                         : method == ELFCOMPRESS_ZLIB && inflate(packed, memory, size);
  if (!whole) return;
  if (in_file) madvise(memory, size, MADV_DONTNEED);
  buffer_ = std::move(buffer);
  bytes_ = {buffer_.get(), size};
}

}  // namespace framelens::binary
