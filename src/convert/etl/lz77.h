// The "plain LZ77" of Microsoft's Xpress compression ([MS-XCA] 2.4).
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace framelens::convert::etl {

// Nothing unless the data is well formed and gives at least `size` bytes.
std::optional<std::string> expand_lz77(std::string_view packed, size_t size);

}  // namespace framelens::convert::etl
