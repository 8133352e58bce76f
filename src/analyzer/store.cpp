#include "analyzer/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/text_file.h"

namespace framelens::analyzer {
namespace {

constexpr size_t kDigestSize = 32;
constexpr size_t kMostValueBytes = size_t{1} << 30;
constexpr int kCompressionLevel = 1;

int shard_of(std::string_view digest) {
  return parse_number<int>(digest.substr(0, 2), 16).value_or(0) % Store::kShards;
}

// It covers the name too, so a file cannot pass for another.
uint64_t checksum_of(std::string_view digest, std::string_view packed) {
  return XXH3_64bits_withSeed(packed.data(), packed.size(),
                              XXH3_64bits(digest.data(), digest.size()));
}

std::string pack(std::string_view digest, std::string_view value) {
  std::string packed(ZSTD_compressBound(value.size()), '\0');
  const size_t size =
      ZSTD_compress(packed.data(), packed.size(), value.data(), value.size(), kCompressionLevel);
  packed.resize(ZSTD_isError(size) != 0 ? 0 : size);
  const uint64_t checksum = checksum_of(digest, packed);
  return packed.append(reinterpret_cast<const char*>(&checksum), sizeof(checksum));
}

std::optional<std::string> unpack(std::string_view digest, std::string_view packed) {
  uint64_t checksum = 0;
  if (packed.size() <= sizeof(checksum)) return std::nullopt;
  packed.remove_suffix(sizeof(checksum));
  std::memcpy(&checksum, packed.data() + packed.size(), sizeof(checksum));
  const size_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (checksum != checksum_of(digest, packed) || size > kMostValueBytes) return std::nullopt;
  std::string value(size, '\0');
  if (ZSTD_decompress(value.data(), size, packed.data(), packed.size()) != size) return {};
  return value;
}

// The user may name a folder that holds other things.
bool is_ours(std::string_view name) {
  return (name.size() == kDigestSize && name.find_first_not_of("0123456789abcdef") == name.npos) ||
         (name.starts_with(".framelens-") && name.ends_with(".tmp"));
}

// The XDG Base Directory Specification asks for this mode. A failure shows when the folder is used.
void make_folders(const std::string& path) {
  for (size_t end = 0; end != path.npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), 0700);
  }
}

}  // namespace

std::string digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string default_store_folder() {
  for (const auto& [name, rest] : {std::pair{"XDG_CACHE_HOME", ""}, {"HOME", "/.cache"}}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value == '/')
      return fmt::format("{}{}/framelens/shaders", value, rest);
  }
  return {};
}

std::string Store::shard_path(int shard) const { return fmt::format("{}/{:02x}", folder_, shard); }

std::optional<std::string> Store::get(std::string_view key) const {
  if (!is_on()) return std::nullopt;
  const std::string digest = digest_of(key);
  const std::string path = shard_path(shard_of(digest)) + '/' + digest;
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const auto packed = read_all(file.get(), kMostValueBytes);
  if (!packed) return std::nullopt;
  futimens(file.get(), nullptr);
  return unpack(digest, *packed);
}

void Store::put(std::string_view key, std::string_view value) {
  if (!is_on()) return;
  const std::string digest = digest_of(key);
  const int shard = shard_of(digest);
  const std::string folder = shard_path(shard);
  if (access(folder.c_str(), F_OK) != 0) make_folders(folder);
  const Status status = write_file(folder + '/' + digest, pack(digest, value));
  written_shards_ |= uint64_t{1} << shard;
  if (status) return;
  const std::scoped_lock lock(mutex_);
  if (!problem_) problem_ = status.error().message;
}

void Store::trim_shard(int shard) const {
  struct Entry {
    int64_t used_ns;
    uint64_t bytes;
    std::string name;
  };
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(shard_path(shard).c_str()), closedir);
  const int fd = folder ? dirfd(folder.get()) : -1;
  if (fd < 0) return;
  const int64_t recent_s = time(nullptr) - 600;
  std::vector<Entry> entries;
  uint64_t total = 0;
  while (const dirent* entry = readdir(folder.get())) {
    struct stat status{};
    if (!is_ours(entry->d_name) || fstatat(fd, entry->d_name, &status, 0) != 0) continue;
    const bool is_being_written = entry->d_name[0] == '.' && status.st_mtime > recent_s;
    if (is_being_written) continue;
    const auto bytes = static_cast<uint64_t>(std::max(status.st_size, status.st_blocks * 512));
    entries.push_back(
        {status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec, bytes, entry->d_name});
    total += bytes;
  }
  std::ranges::sort(entries, {}, &Entry::used_ns);
  for (const Entry& entry : entries) {
    if (total <= most_bytes_ / kShards) break;
    unlinkat(fd, entry.name.c_str(), 0);
    total -= entry.bytes;
  }
}

void Store::trim() {
  const uint64_t written = written_shards_.exchange(0);
  for (int shard = 0; shard < kShards; ++shard) {
    if ((written >> shard & 1) != 0) trim_shard(shard);
  }
}

std::optional<std::string> Store::problem() const {
  const std::scoped_lock lock(mutex_);
  return problem_;
}

}  // namespace framelens::analyzer
