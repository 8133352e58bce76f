#include "record/gpu/gpu_environment.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "base/file.h"
#include "base/text.h"
#include "wire/gpu_settings.h"

namespace framelens::record {
namespace {

namespace fs = std::filesystem;

// The loader puts in the kind of CPU, and so gives a 32-bit program a library that it can load.
constexpr std::string_view kPreloadName = "libframelens_gl-${PLATFORM}.so";
constexpr std::string_view kPreloadStem = "libframelens_gl";
// LD_PRELOAD has no way to quote these.
constexpr const char* kSpecialInPreload = " :$";
// AddressSanitizer refuses to start behind a preload, lest that replace malloc. Ours does not.
constexpr std::string_view kAsanOption = "verify_asan_link_order=0";

// A link to `folder` that LD_PRELOAD can name. It stays, since the game may outlive the recorder.
Result<std::string> link_with_plain_name(const std::string& folder,
                                         const Environment& environment) {
  const auto runtime = environment.find("XDG_RUNTIME_DIR");
  const bool usable = runtime != environment.end() && runtime->second.starts_with('/') &&
                      runtime->second.find_first_of(kSpecialInPreload) == std::string::npos &&
                      access(runtime->second.c_str(), W_OK) == 0;
  const std::string links =
      fmt::format("{}/framelens-links-{}", usable ? runtime->second : "/tmp", geteuid());
  mkdir(links.c_str(), 0700);
  struct stat status {};
  const bool is_private = lstat(links.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                          status.st_uid == geteuid() && (status.st_mode & 077) == 0;
  const std::string link = fmt::format("{}/{:016x}", links, std::hash<std::string>()(folder));
  std::error_code error;
  if (is_private) fs::create_directory_symlink(folder, link, error);
  if (is_private && fs::read_symlink(link, error) == folder) return link;
  return fail(
      "LD_PRELOAD cannot name {}, and no link to it can be made in {}, so OpenGL is not recorded; "
      "move framelens to a path without spaces, colons or dollar signs",
      folder, links);
}

bool is_sanitizer(std::string_view path) {
  return std::ranges::any_of(
      std::array{"libasan.", "libhwasan.", "liblsan.", "libtsan.", "libubsan.", "libclang_rt."},
      [&](const char* stem) { return file_name_of(path).starts_with(stem); });
}

// Ours goes first, because an overlay in front of it would go straight to the driver. Only a
// sanitizer keeps that place. One from an outer recording is replaced: it serves every session, and
// two would report each frame twice.
std::string with_preload(std::string list, const std::string& preload) {
  std::ranges::replace(list, ' ', ':');
  std::vector<std::string> entries;
  for (const std::string_view entry : split(list, ':')) {
    if (!entry.empty() && !file_name_of(entry).starts_with(kPreloadStem))
      entries.emplace_back(entry);
  }
  entries.insert(std::ranges::find_if_not(entries, is_sanitizer), preload);
  return join(entries, ":");
}

Status enable_gl_preload(const std::string& install_prefix, Environment& environment) {
  if (const auto off = environment.find("FRAMELENS_NO_GL");
      off != environment.end() && !off->second.empty() && off->second != "0") {
    return {};
  }
  std::error_code error;
  std::string folder = fs::absolute(install_prefix, error) / "lib/framelens";
  for (const char* name : {"libframelens_gl-x86_64.so", "libframelens_gl_hooks.so"}) {
    if (access(fmt::format("{}/{}", folder, name).c_str(), R_OK) != 0) {
      return fail("cannot read {}/{}, which records OpenGL: {}; build or install framelens again",
                  folder, name, errno_text(errno));
    }
  }
  if (folder.find_first_of(kSpecialInPreload) != std::string::npos) {
    Result<std::string> link = link_with_plain_name(folder, environment);
    if (!link) return link.error();
    folder = std::move(*link);
  }
  std::string& preloads = environment["LD_PRELOAD"];
  preloads = with_preload(preloads, fmt::format("{}/{}", folder, kPreloadName));

  // In front, where a later setting of the user's overrides it.
  std::string& asan = environment["ASAN_OPTIONS"];
  if (asan.find(kAsanOption) == std::string::npos) {
    asan = fmt::format("{}{}{}", kAsanOption, asan.empty() ? "" : ":", asan);
  }
  return {};
}

}  // namespace

Status enable_gpu_timing(const GpuOptions& options, const std::string& install_prefix,
                         Environment& environment) {
  using wire::GpuSettings;
  std::vector<std::string> words;
  if (options.mode == GpuMode::kIsolated) words.emplace_back(GpuSettings::kIsolatedWord);
  if (options.counts == GpuCounts::kOff) words.emplace_back(GpuSettings::kNoCountsWord);
  if (options.counts == GpuCounts::kDraws) words.emplace_back(GpuSettings::kDrawsWord);
  environment[wire::kGpuVariable] = join(words, ",");
  const Status vulkan = enable_vulkan_layer(install_prefix, environment);
  const Status gl = enable_gl_preload(install_prefix, environment);
  return vulkan ? gl : vulkan;
}

}  // namespace framelens::record
