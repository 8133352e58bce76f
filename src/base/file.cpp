#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/text.h"

namespace framelens {

std::string errno_text(int number) { return std::generic_category().message(number); }

void UniqueFd::reset() {
  if (fd_ >= 0) close(std::exchange(fd_, -1));
}

Result<Mapping> Mapping::map(int fd, size_t size, Access access) {
  Mapping mapping;
  if (size == 0) return mapping;
  void* address = access == Access::kRead
                      ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0)
                      : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (address == MAP_FAILED) return Error{errno_text(errno)};
  mapping.bytes_ = {static_cast<uint8_t*>(address), size};
  return mapping;
}

Mapping::~Mapping() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

Result<std::string> read_all(int fd, uint64_t most_bytes) {
  const auto too_large = [&] {
    return fail("it holds more than {}, which is the limit: check that it is the right file",
                format_bytes(most_bytes));
  };
  std::string text;
  if (struct stat status{}; fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
    if (static_cast<uint64_t>(status.st_size) > most_bytes) return too_large();
    text.reserve(status.st_size);
  }
  std::array<char, 16384> buffer;
  for (;;) {
    const ssize_t count = read(fd, buffer.data(), buffer.size());
    if (count == 0) return text;
    if (count > 0) {
      if (text.size() + count > most_bytes) return too_large();
      text.append(buffer.data(), count);
    } else if (errno != EINTR) {
      return Error{errno_text(errno)};
    }
  }
}

Result<std::string> read_file(const std::string& path, uint64_t most_bytes) {
  const UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) return fail("cannot open {}: {}", printable(path), errno_text(errno));
  auto text = read_all(fd.get(), most_bytes);
  if (!text) return fail("cannot read {}: {}", printable(path), text.error().message);
  return text;
}

Status write_all(int fd, std::string_view bytes, int patience_ms) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd wait{.fd = fd, .events = POLLOUT};
      if (poll(&wait, 1, patience_ms) == 0) return Error{"its reader has stopped reading"};
    } else if (errno != EINTR) {
      return Error{errno_text(errno)};
    }
  }
  return {};
}

}  // namespace framelens
