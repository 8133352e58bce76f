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
  bool complete = handle != nullptr;

  template <typename Function>
  Function* find(const char* name) {
    void* address = handle ? dlsym(handle, name) : nullptr;
    if (!address) complete = false;
    return reinterpret_cast<Function*>(address);
  }

#define FRAMELENS_IMPORT(name) \
  decltype(&debuginfod_##name) name = find<decltype(debuginfod_##name)>("debuginfod_" #name)
  FRAMELENS_IMPORT(begin);
  FRAMELENS_IMPORT(end);
  FRAMELENS_IMPORT(find_debuginfo);
  FRAMELENS_IMPORT(set_progressfn);
  FRAMELENS_IMPORT(set_user_data);
  FRAMELENS_IMPORT(get_user_data);
#undef FRAMELENS_IMPORT
};

const Library& library() {
  static const Library instance;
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
