#include "record/gpu/vulkan_environment.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string_view>

#include "base/file.h"
#include "base/text.h"

namespace framelens::record {
namespace {

constexpr const char* kLayerName = "VK_LAYER_FRAMELENS_profiler";
// What an unset or empty XDG_DATA_DIRS stands for (XDG Base Directory Specification).
constexpr const char* kDefaultDataFolders = "/usr/local/share:/usr/share";

void put_first(std::string& list, const std::string& item, char separator) {
  std::string edited = item;
  for (const std::string_view other : split(list, separator)) {
    if (other == item) continue;
    edited += separator;
    edited += other;
  }
  list = std::move(edited);
}

}  // namespace

// The layer is an implicit one, in a folder that no loader searches unless told to. Implicit layers
// sit above explicit ones such as validation, do not depend on VK_LAYER_PATH or VK_INSTANCE_LAYERS,
// and are skipped without an error by a process of another word size.
Status enable_vulkan_layer(const std::string& install_prefix, Environment& environment) {
  std::error_code error;
  const std::filesystem::path prefix = std::filesystem::absolute(install_prefix, error);
  if (error) return fail("cannot find the Vulkan layer in {}: {}", install_prefix, error.message());

  const std::string data_folder = prefix / "share/framelens";
  const std::string manifest_folder = data_folder + "/vulkan/implicit_layer.d";
  for (const std::string& file : {manifest_folder + "/framelens.json",
                                  (prefix / "lib/framelens/libframelens_vulkan.so").string()}) {
    if (access(file.c_str(), R_OK) != 0) {
      return fail(
          "cannot read {}, a part of the Vulkan layer: {}; build or install framelens again", file,
          errno_text(errno));
    }
  }
  if (data_folder.find(':') != std::string::npos) {
    return fail("the Vulkan loader cannot search {}; move framelens to a path without a colon",
                data_folder);
  }

  std::string& data_folders = environment["XDG_DATA_DIRS"];
  if (data_folders.empty()) data_folders = kDefaultDataFolders;
  put_first(data_folders, data_folder, ':');

  // Newer loaders search only this list when it is set.
  if (const auto only = environment.find("VK_IMPLICIT_LAYER_PATH"); only != environment.end()) {
    put_first(only->second, manifest_folder, ':');
  }
  // A filter such as ~implicit~ is meant for overlays, and would catch this layer too.
  if (environment.contains("VK_LOADER_LAYERS_DISABLE")) {
    put_first(environment["VK_LOADER_LAYERS_ENABLE"], kLayerName, ',');
  }
  return {};
}

}  // namespace framelens::record
