#include "base/text.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace framelens {
namespace {

struct CodePoint {
  char32_t value;
  size_t size;  // Bytes taken.
  bool valid;
};

// Decodes the start of non-empty text by RFC 3629: no overlong forms and no surrogates.
CodePoint first_code_point(std::string_view text) {
  constexpr CodePoint kInvalid{0xFFFD, 1, false};
  constexpr std::array<char32_t, 5> kSmallest{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return {lead, 1, true};
  if (lead < 0xC0 || lead >= 0xF8) return kInvalid;
  const size_t size = 2 + size_t{lead >= 0xE0} + size_t{lead >= 0xF0};
  if (text.size() < size) return kInvalid;
  char32_t value = lead & (0x7F >> size);
  for (size_t i = 1; i < size; ++i) {
    const auto next = static_cast<uint8_t>(text[i]);
    if ((next & 0xC0) != 0x80) return kInvalid;
    value = value << 6 | (next & 0x3F);
  }
  const bool surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (value < kSmallest[size] || value > 0x10FFFF || surrogate) return kInvalid;
  return {value, size, true};
}

// The main ranges of Unicode's East Asian Width, and combining accents. wcwidth() would depend on
// the locale, which is often "C" where a profiler runs.
size_t cells_of(char32_t c) {
  if (c >= 0x300 && c <= 0x36F) return 0;
  const bool wide = (c >= 0x1100 && c <= 0x115F) || (c >= 0x2E80 && c <= 0xA4CF) ||
                    (c >= 0xAC00 && c <= 0xD7A3) || (c >= 0xF900 && c <= 0xFAFF) ||
                    (c >= 0xFF00 && c <= 0xFF60) || (c >= 0x1F300 && c <= 0x1FAFF) ||
                    (c >= 0x20000 && c <= 0x3FFFD);
  return wide ? 2 : 1;
}

std::string three_digits(double value, std::string_view unit) {
  const double size = std::abs(value);
  const int decimals = int{size < 99.95} + int{size < 9.995};
  return fmt::format("{:.{}f} {}", value, decimals, unit);
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string list_of(std::span<const std::string> names, size_t most) {
  if (names.size() < 2) return join(names, "");
  if (names.size() > most)
    return fmt::format("{} and {} more", join(names.first(most), ", "), names.size() - most);
  return fmt::format("{} and {}", join(names.first(names.size() - 1), ", "), names.back());
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  constexpr std::string_view kHardSpace = "\u00a0";
  for (size_t size = 0; std::exchange(size, text.size()) != text.size();) {
    text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
    text = text.substr(0, text.find_last_not_of(kSpaces) + 1);
    if (text.starts_with(kHardSpace)) text.remove_prefix(kHardSpace.size());
    if (text.ends_with(kHardSpace)) text.remove_suffix(kHardSpace.size());
  }
  return text;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0) text += separator;
    text += pieces[i];
  }
  return text;
}

std::optional<double> parse_quantity(
    std::string_view text, std::initializer_list<std::pair<std::string_view, double>> units) {
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  for (const auto& [suffix, factor] : units) {
    if (std::string_view(stop, end) == suffix) return number * factor;
  }
  return std::nullopt;
}

std::optional<int64_t> parse_frame_time(std::string_view text) {
  const auto rate = parse_quantity(text, {{"fps", 1}, {"FPS", 1}});
  const auto time_ns =
      rate ? std::optional(1e9 / *rate)
           : parse_quantity(text, {{"", 1e6}, {"ms", 1e6}, {"us", 1e3}, {"µs", 1e3}, {"s", 1e9}});
  return time_ns >= 1 && time_ns < 1e18 ? std::optional<int64_t>(std::llround(*time_ns))
                                        : std::nullopt;
}

bool matches_glob(const std::string& glob, std::string_view text) {
  return glob == text || fnmatch(glob.c_str(), std::string(text).c_str(), 0) == 0;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
  return result;
}

std::string to_hex(std::span<const uint8_t> bytes) {
  std::string text;
  for (const uint8_t byte : bytes) text += fmt::format("{:02x}", byte);
  return text;
}

std::string_view file_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string format_count(int64_t count) {
  std::string text = std::to_string(count);
  const size_t first_digit = count < 0 ? 1 : 0;
  for (size_t at = text.size(); at > first_digit + 3; at -= 3) text.insert(at - 3, 1, ',');
  return text;
}

std::string format_duration(int64_t duration_ns) {
  const auto value = static_cast<double>(duration_ns);
  if (std::abs(value) < 1e3) return fmt::format("{} ns", duration_ns);
  if (std::abs(value) < 999.5e3) return three_digits(value / 1e3, "µs");
  if (std::abs(value) < 999.5e6) return three_digits(value / 1e6, "ms");
  return three_digits(value / 1e9, "s");
}

std::string format_bytes(uint64_t bytes) {
  const auto value = static_cast<double>(bytes);
  if (value < 1e3) return fmt::format("{} B", bytes);
  if (value < 999.5e3) return three_digits(value / 1e3, "kB");
  if (value < 999.5e6) return three_digits(value / 1e6, "MB");
  return three_digits(value / 1e9, "GB");
}

std::string format_share(double share) { return fmt::format("{:.1f}%", share * 100); }

std::string count_of(int64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (plural.empty()) return fmt::format("{} {}s", format_count(count), noun);
  return fmt::format("{} {}", format_count(count), plural);
}

std::string valid_utf8(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    result += point.valid ? text.substr(0, point.size) : "\uFFFD";
    text.remove_prefix(point.size);
  }
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [c, size, valid] = first_code_point(text);
    const bool control = c < 0x20 || (c >= 0x7F && c < 0xA0);
    const bool reorders = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    if (!valid || control) {
      result += fmt::format("\\x{:02x}", valid ? uint32_t{c} : static_cast<uint8_t>(text[0]));
    } else if (reorders) {
      result += fmt::format("\\u{:04x}", uint32_t{c});
    } else {
      result += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return result;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    width += cells_of(point.value);
    text.remove_prefix(point.size);
  }
  return width;
}

std::string shorten(std::string_view text, size_t width) {
  if (display_width(text) <= width) return std::string(text);
  size_t kept = 0;
  for (size_t used = 0;;) {
    const CodePoint point = first_code_point(text.substr(kept));
    used += cells_of(point.value);
    if (used >= width) break;
    kept += point.size;
  }
  return fmt::format("{}…", text.substr(0, kept));
}

std::string shell_words(std::span<const std::string> words) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    if (!word.empty() && word.find_first_not_of(kPlain) == word.npos) {
      quoted.push_back(word);
      continue;
    }
    std::string& text = quoted.emplace_back("'");
    for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
    text += '\'';
  }
  return join(quoted, " ");
}

}  // namespace framelens
