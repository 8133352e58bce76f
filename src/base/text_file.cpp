#include "base/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/file.h"
#include "base/text.h"

namespace framelens {
namespace {

using namespace std::string_view_literals;

constexpr char32_t kReplacement = 0xFFFD;

struct Units {
  size_t width = 1;
  bool big_endian = false;
};

void append_utf8(std::string& text, char32_t c) {
  if ((c >= 0xD800 && c <= 0xDFFF) || c > 0x10FFFF) c = kReplacement;
  const int more = int{c >= 0x80} + int{c >= 0x800} + int{c >= 0x10000};
  constexpr std::array<uint8_t, 4> kLeads{0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLeads.at(more) | c >> (6 * more));
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (c >> (6 * i) & 0x3F));
}

std::string from_units(std::string_view bytes, Units units) {
  const auto unit_at = [&](size_t offset) {
    char32_t value = 0;
    for (size_t i = 0; i < units.width; ++i) {
      const size_t index = units.big_endian ? i : units.width - 1 - i;
      value = value << 8 | static_cast<uint8_t>(bytes[offset + index]);
    }
    return value;
  };
  std::string text;
  size_t offset = 0;
  for (; offset + units.width <= bytes.size(); offset += units.width) {
    char32_t c = unit_at(offset);
    if (units.width == 2 && c >> 10 == 0x36 && offset + 4 <= bytes.size() &&
        unit_at(offset + 2) >> 10 == 0x37) {
      offset += 2;
      c = 0x10000 + ((c & 0x3FF) << 10 | (unit_at(offset) & 0x3FF));
    }
    append_utf8(text, c);
  }
  if (offset != bytes.size()) append_utf8(text, kReplacement);
  return text;
}

std::string from_windows_1252(std::string_view bytes) {
  constexpr std::u16string_view k80To9F =
      u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  static_assert(k80To9F.size() == 32);
  std::string text;
  for (const char byte : bytes) {
    const auto c = static_cast<uint8_t>(byte);
    append_utf8(text, c >= 0x80 && c < 0xA0 ? k80To9F[c - 0x80] : c);
  }
  return text;
}

// Without a mark, wide text shows by where the zero bytes of its ASCII characters are.
Units units_of(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return {4, false};
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return {4, true};
  if (bytes.starts_with("\xFF\xFE")) return {2, false};
  if (bytes.starts_with("\xFE\xFF")) return {2, true};
  const size_t size = std::min<size_t>(bytes.size(), 4096) / 4 * 4;
  std::array<size_t, 4> zeros{};
  for (size_t i = 0; i < size; ++i) zeros.at(i % 4) += bytes[i] == 0 ? 1 : 0;
  const auto mostly = [&](size_t column) { return zeros.at(column) > size / 8; };
  if (mostly(1) && mostly(2) && mostly(0) != mostly(3)) return {4, mostly(0)};
  if (mostly(0) != mostly(1) && mostly(0) == mostly(2)) return {2, mostly(0)};
  return {};
}

}  // namespace

std::string utf8_from_utf16(std::string_view bytes) { return from_units(bytes, {2, false}); }

std::string decode_text(std::string_view bytes) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  const Units units = units_of(bytes);
  std::string text = units.width > 1 ? from_units(bytes, units) : valid_utf8(bytes);
  if (units.width == 1 && text != bytes && !bytes.starts_with(kMark)) {
    text = from_windows_1252(bytes);
  }
  size_t next = 0;
  while (std::string_view(text).substr(next).starts_with(kMark)) next += kMark.size();
  size_t kept = 0;
  for (; next < text.size(); ++next) {
    const size_t returns = text[next] == '\r' && text[next + 1] == '\r' ? 2 : 1;
    // CR CR LF is what comes of writing CR LF in text mode.
    if (text[next] == '\r' && text[next + returns] == '\n') next += returns;
    text[kept++] = text[next] == '\r' ? '\n' : text[next];
  }
  text.resize(kept);
  // Some tools end a file with Ctrl-Z, or pad it with zeros.
  text.erase(text.find_last_not_of("\x1A\0"sv) + 1);
  return text;
}

Result<std::string> read_text_file(const std::string& path) {
  const auto bytes = read_file(path);
  if (!bytes) return bytes.error();
  std::string text = decode_text(*bytes);
  if (const size_t zero = text.find('\0'); zero != std::string::npos) {
    return fail("{}:{}: this is binary data, not text: check that it is the right file",
                printable(path), 1 + std::ranges::count(text.substr(0, zero), '\n'));
  }
  return text;
}

Status write_file(const std::string& path, std::string_view bytes) {
  return write_file(path, [bytes](int fd) { return write_all(fd, bytes); });
}

Status write_file(const std::string& path, const std::function<Status(int fd)>& write) {
  const auto failure = [&](const std::string& cause) {
    return fail("cannot write {}: {}", printable(path), cause);
  };
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  // The names of descriptors, such as /dev/stdout, may stand for a file that a shell has open.
  if (exists && (!S_ISREG(old.st_mode) || path.starts_with("/dev/std") ||
                 path.starts_with("/dev/fd/") || path.starts_with("/proc/"))) {
    const UniqueFd file(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!file) return failure(errno_text(errno));
    const Status status = write(file.get());
    return status ? Status() : failure(status.error().message);
  }
  if (exists && access(path.c_str(), W_OK) != 0) return failure(errno_text(errno));
  std::error_code ignored;
  const std::string target = exists ? std::filesystem::canonical(path, ignored).string() : path;
  const std::string draft =
      std::filesystem::path(target).replace_filename(fmt::format(".framelens-{}.tmp", gettid()));
  const UniqueFd file(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (!file) return failure(errno_text(errno));
  if (exists) fchmod(file.get(), old.st_mode);
  Status status = write(file.get());
  if (status && rename(draft.c_str(), target.c_str()) != 0) status = Error{errno_text(errno)};
  if (status) return {};
  unlink(draft.c_str());
  return failure(status.error().message);
}

}  // namespace framelens
