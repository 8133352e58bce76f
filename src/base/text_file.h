// Text files as people and Windows tools save them.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace framelens {

// UTF-8 from little-endian UTF-16. Half a surrogate pair, or an odd last byte, becomes U+FFFD.
std::string utf8_from_utf16(std::string_view bytes);

// UTF-8 with LF line ends and no byte-order mark. The bytes may be UTF-8, or UTF-16 or UTF-32 of
// either byte order, with a mark or without. What is none of these is taken for Windows-1252.
std::string decode_text(std::string_view bytes);

// The same for a file. One that is no text, or is larger than 256 MB, is refused.
Result<std::string> read_text_file(const std::string& path);

// Replaces the file's content all at once, or on failure leaves it as it was. A device or a pipe is
// written to directly.
Status write_file(const std::string& path, std::string_view bytes);
// The same for content that `write` puts into a descriptor.
Status write_file(const std::string& path, const std::function<Status(int fd)>& write);

}  // namespace framelens
