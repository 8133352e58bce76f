// Downloads debug files from the servers in DEBUGINFOD_URLS.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace framelens::binary {

// The path of the file in the client's cache. Nothing if no server is configured or has the file,
// if libdebuginfod is not installed, or once `cancelled`, which may be empty, returns true.
std::optional<std::string> download_debug_file(const std::string& build_id,
                                               std::function<bool()> cancelled);

}  // namespace framelens::binary
