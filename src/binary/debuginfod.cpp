#include "binary/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>

#include <cstdlib>
#include <memory>

#include "base/file.h"

namespace framelens::binary {
namespace {

// Loaded on first use, since it pulls in libcurl and some thirty other libraries.
struct Library {
  void* handle = dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_LOCAL);
  decltype(&debuginfod_begin) begin = nullptr;
  decltype(&debuginfod_end) end = nullptr;
  decltype(&debuginfod_find_debuginfo) find_debuginfo = nullptr;
  decltype(&debuginfod_set_progressfn) set_progressfn = nullptr;
  decltype(&debuginfod_set_user_data) set_user_data = nullptr;
  decltype(&debuginfod_get_user_data) get_user_data = nullptr;
  bool complete = handle && bind(begin, "debuginfod_begin") && bind(end, "debuginfod_end") &&
                  bind(find_debuginfo, "debuginfod_find_debuginfo") &&
                  bind(set_progressfn, "debuginfod_set_progressfn") &&
                  bind(set_user_data, "debuginfod_set_user_data") &&
                  bind(get_user_data, "debuginfod_get_user_data");

  template <typename Function>
  bool bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(dlsym(handle, name));
    return function != nullptr;
  }
};

const Library& library() {
  static Library instance;
  return instance;
}

int on_progress(debuginfod_client* client, long /*done*/, long /*total*/) {
  const auto& cancelled = *static_cast<std::function<bool()>*>(library().get_user_data(client));
  return cancelled && cancelled() ? 1 : 0;
}

}  // namespace

std::optional<std::string> download_debug_file(const std::string& build_id,
                                               std::function<bool()> cancelled) {
  const char* urls = std::getenv("DEBUGINFOD_URLS");
  if (!urls || !*urls || build_id.empty() || (cancelled && cancelled())) return std::nullopt;
  const Library& calls = library();
  if (!calls.complete) return std::nullopt;
  const std::unique_ptr<debuginfod_client, decltype(calls.end)> client(calls.begin(), calls.end);
  if (!client) return std::nullopt;
  calls.set_user_data(client.get(), &cancelled);
  calls.set_progressfn(client.get(), on_progress);
  char* path = nullptr;
  // A length of 0 says that the id is in hex.
  const UniqueFd fd(calls.find_debuginfo(
      client.get(), reinterpret_cast<const unsigned char*>(build_id.c_str()), 0, &path));
  if (!fd) return std::nullopt;
  const std::unique_ptr<char, decltype(&std::free)> owner(path, std::free);
  return path;
}

}  // namespace framelens::binary
