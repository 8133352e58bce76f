#include "binary/perf_map.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"

namespace framelens::binary {
namespace {

constexpr int64_t kBlockSize = 1 << 20;

// Removes a number and the blanks after it from the front of `line`.
std::optional<uint64_t> take_hex(std::string_view& line) {
  std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t", word.size())));
  if (word.starts_with("0x")) word.remove_prefix(2);
  return parse_number<uint64_t>(word, 16);
}

}  // namespace

PerfMap::PerfMap(std::string path) : path_(std::move(path)) {}

void PerfMap::refresh(bool last_time) {
  // Anyone can create files in /tmp, so follow no link and wait on no FIFO.
  const UniqueFd fd(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
  struct stat status{};
  if (!fd || fstat(fd.get(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  if (std::exchange(inode_, status.st_ino) != status.st_ino || status.st_size < offset_) {
    offset_ = 0;
    entries_.clear();
  }
  std::string block;
  while (offset_ < status.st_size) {
    block.resize(std::min(kBlockSize, status.st_size - offset_));
    const ssize_t count = pread(fd.get(), block.data(), block.size(), offset_);
    if (count <= 0) return;
    const std::string_view text(block.data(), count);
    const bool takes_all = last_time && offset_ + count == status.st_size;
    const std::string_view lines = takes_all ? text : text.substr(0, text.rfind('\n') + 1);
    if (lines.empty() && count < kBlockSize) return;
    for (const std::string_view line : split(lines, '\n')) add_line(line);
    offset_ += lines.empty() ? count : std::ssize(lines);
  }
}

std::optional<std::string> PerfMap::resolve(uint64_t address) const {
  const auto next = entries_.upper_bound(address);
  if (next == entries_.begin() || std::prev(next)->second.end <= address) return std::nullopt;
  return std::prev(next)->second.name;
}

void PerfMap::add_line(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  const auto start = take_hex(line);
  const auto size = take_hex(line);
  if (!start || !size || *start + *size <= *start || line.empty()) return;
  const uint64_t end = *start + *size;
  split_at(*start);
  split_at(end);
  entries_.erase(entries_.lower_bound(*start), entries_.lower_bound(end));
  entries_.emplace(*start, Entry{end, std::string(line)});
}

void PerfMap::split_at(uint64_t address) {
  const auto next = entries_.lower_bound(address);
  if (next == entries_.begin()) return;
  Entry& entry = std::prev(next)->second;
  if (entry.end <= address) return;
  entries_.emplace(address, entry);
  entry.end = address;
}

}  // namespace framelens::binary
