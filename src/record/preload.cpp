#include "record/preload.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text.h"

namespace framelens::record {
namespace {

namespace fs = std::filesystem;

// LD_PRELOAD has no way to quote these.
constexpr const char* kSpecial = " :$";
// AddressSanitizer refuses to start behind a preload, lest that replace malloc. Ours do not.
constexpr std::string_view kAsanOption = "verify_asan_link_order=0";

// A link to `folder` that LD_PRELOAD can name. It stays, since the game may outlive the recorder.
Result<std::string> link_with_plain_name(const std::string& folder,
                                         const Environment& environment) {
  const auto runtime = environment.find("XDG_RUNTIME_DIR");
  const bool usable = runtime != environment.end() && runtime->second.starts_with('/') &&
                      runtime->second.find_first_of(kSpecial) == std::string::npos &&
                      access(runtime->second.c_str(), W_OK) == 0;
  const std::string links =
      fmt::format("{}/framelens-links-{}", usable ? runtime->second : "/tmp", geteuid());
  mkdir(links.c_str(), 0700);
  struct stat status{};
  const bool is_private = lstat(links.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                          status.st_uid == geteuid() && (status.st_mode & 077) == 0;
  const std::string link = fmt::format("{}/{:016x}", links, std::hash<std::string>()(folder));
  std::error_code error;
  if (is_private) fs::create_directory_symlink(folder, link, error);
  if (is_private && fs::read_symlink(link, error) == folder) return link;
  return fail(
      "LD_PRELOAD cannot name {}, and no link to it can be made in {}: move framelens to a path "
      "without spaces, colons or dollar signs",
      printable(folder), printable(links));
}

bool is_sanitizer(std::string_view path) {
  return std::ranges::any_of(
      std::array{"libasan.", "libhwasan.", "liblsan.", "libtsan.", "libubsan.", "libclang_rt."},
      [&](const char* stem) { return file_name_of(path).starts_with(stem); });
}

}  // namespace

Status add_preload(std::string folder, std::string_view name, PreloadPlace place,
                   Environment& environment) {
  std::error_code error;
  folder = fs::absolute(folder, error);
  if (folder.find_first_of(kSpecial) != std::string::npos) {
    Result<std::string> link = link_with_plain_name(folder, environment);
    if (!link) return link.error();
    folder = std::move(*link);
  }
  std::string& list = environment["LD_PRELOAD"];
  std::ranges::replace(list, ' ', ':');
  std::vector<std::string> entries;
  for (const std::string_view entry : split(list, ':')) {
    if (!entry.empty() && file_name_of(entry) != name) entries.emplace_back(entry);
  }
  entries.insert(place == PreloadPlace::kFirst ? std::ranges::find_if_not(entries, is_sanitizer)
                                               : entries.end(),
                 fmt::format("{}/{}", folder, name));
  list = join(entries, ":");

  // In front, where a later setting of the user's overrides it.
  std::string& asan = environment["ASAN_OPTIONS"];
  if (asan.find(kAsanOption) == std::string::npos) {
    asan = fmt::format("{}{}{}", kAsanOption, asan.empty() ? "" : ":", asan);
  }
  return {};
}

}  // namespace framelens::record
