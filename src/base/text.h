// Parsing small pieces of text, and writing quantities and foreign text for people.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace framelens {

// The pieces between separators. A separator at the very end starts no further piece.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);

// "a", "a and b", or with more than `most` of them "a, b and 3 more".
std::string list_of(std::span<const std::string> names, size_t most);

// Without the white space around it, which includes the hard spaces of pasted text.
std::string_view trimmed(std::string_view text);

// The number, if `text` is one and nothing else.
template <typename Integer>
std::optional<Integer> parse_number(std::string_view text, int base = 10) {
  Integer value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

// A number and one of the units, times that unit's factor.
std::optional<double> parse_quantity(
    std::string_view text, std::initializer_list<std::pair<std::string_view, double>> units);

// "16.6", "16.6ms", "2s" or "60fps". Nothing unless it is above 0.
std::optional<int64_t> parse_frame_time(std::string_view text);

// As a shell matches, or if the two are the same, so that "operator[]" finds itself.
bool matches_glob(const std::string& glob, std::string_view text);

// Of ASCII letters only, so whatever the locale.
std::string lower_case(std::string_view text);

std::string to_hex(std::span<const uint8_t> bytes);
std::string_view file_name_of(std::string_view path);

std::string format_count(int64_t count);           // 1,234,567
std::string format_duration(int64_t duration_ns);  // 16.7 ms
std::string format_bytes(uint64_t bytes);          // 1.50 MB
std::string format_share(double share);            // 12.5%
// "1 frame", "2 frames". `plural` is for nouns that do not just add an s.
std::string count_of(int64_t count, std::string_view noun, std::string_view plural = {});

// `text` with every byte that is not part of well-formed UTF-8 replaced by U+FFFD.
std::string valid_utf8(std::string_view text);

// `text` made safe for one line of a terminal: valid UTF-8, with control characters spelt out.
std::string printable(std::string_view text);

// Terminal cells taken by printable text.
size_t display_width(std::string_view text);

// Printable text cut to `width` cells, ending in an ellipsis when something was cut.
std::string shorten(std::string_view text, size_t width);

// Words as they would be typed into a POSIX shell.
std::string shell_words(std::span<const std::string> words);

}  // namespace framelens
