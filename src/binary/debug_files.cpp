#include "binary/debug_files.h"

#include <libdeflate.h>

#include <cstdlib>

#include "base/text.h"
#include "binary/debug_section.h"
#include "binary/debuginfod.h"

namespace framelens::binary {
namespace {

using Image = std::shared_ptr<const ElfImage>;

constexpr std::string_view kSystemFolder = "/usr/lib/debug";

std::vector<std::string> folders_of(const SymbolSearch& search) {
  std::vector<std::string> folders = search.debug_folders;
  folders.emplace_back(kSystemFolder);
  return folders;
}

// Links are resolved first, because paths within a file are relative to where it really is.
std::string folder_of(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(realpath(path.c_str(), nullptr),
                                                         std::free);
  const std::string full = real ? real.get() : path;
  const size_t slash = full.rfind('/');
  return slash == std::string::npos ? "." : full.substr(0, slash);
}

std::vector<std::string> paths_by_build_id(std::string_view id, const SymbolSearch& search) {
  std::vector<std::string> paths;
  if (id.size() <= 2) return paths;
  for (const std::string& folder : folders_of(search)) {
    paths.push_back(fmt::format("{}/.build-id/{}/{}.debug", folder, id.substr(0, 2), id.substr(2)));
  }
  return paths;
}

Image open_or_null(const std::string& path) {
  auto image = ElfImage::open(path);
  return image ? *image : nullptr;
}

Image download(const std::string& build_id, const SymbolSearch& search) {
  if (!search.use_debuginfod) return nullptr;
  const auto path = download_debug_file(build_id, search.cancelled);
  Image file = path ? open_or_null(*path) : nullptr;
  return file && file->build_id() == build_id ? file : nullptr;
}

struct DebugLink {
  std::string name;
  uint32_t checksum;
};

std::optional<DebugLink> debug_link_of(const ElfImage& image) {
  const auto section = image.section(".gnu_debuglink");
  if (!section) return std::nullopt;
  ByteReader reader(section->bytes);
  const std::string_view name = reader.string();
  reader.skip(-reader.offset() & 3);
  const uint32_t checksum = reader.u32();
  if (!reader.ok()) return std::nullopt;
  return DebugLink{std::string(name), checksum};
}

bool belongs_to(const ElfImage& file, const ElfImage& image, const std::optional<DebugLink>& link) {
  if (!file.build_id().empty() && !image.build_id().empty()) {
    return file.build_id() == image.build_id();
  }
  if (!link) return false;
  const uint32_t checksum = libdeflate_crc32(0, file.bytes().data(), file.bytes().size());
  file.release_pages();
  return checksum == link->checksum;
}

}  // namespace

Image find_debug_file(const ElfImage& image, const SymbolSearch& search) {
  std::vector<std::string> paths = paths_by_build_id(image.build_id(), search);
  const auto link = debug_link_of(image);
  if (link) {
    const std::string home = folder_of(image.path());
    paths.push_back(fmt::format("{}/{}", home, link->name));
    paths.push_back(fmt::format("{}/.debug/{}", home, link->name));
    for (const std::string& folder : folders_of(search)) {
      paths.push_back(fmt::format("{}{}/{}", folder, home, link->name));
      paths.push_back(fmt::format("{}/{}", folder, link->name));
    }
  }
  // The unstripped original of a shipped binary serves too.
  for (const std::string& folder : search.debug_folders) {
    paths.push_back(fmt::format("{}/{}", folder, file_name_of(image.path())));
    paths.push_back(paths.back() + ".debug");
  }
  Image symbols_only;
  for (const std::string& path : paths) {
    Image file = open_or_null(path);
    if (!file || !belongs_to(*file, image, link)) continue;
    if (DebugSection::exists(*file, ".debug_info")) return file;
    if (!symbols_only && file->section(".symtab")) symbols_only = file;
  }
  const Image downloaded = download(image.build_id(), search);
  return downloaded ? downloaded : symbols_only;
}

Image find_supplementary_file(const ElfImage& debug_file, const SymbolSearch& search) {
  const auto section = debug_file.section(".gnu_debugaltlink");
  if (!section) return nullptr;
  ByteReader reader(section->bytes);
  const std::string name(reader.string());
  const std::string build_id = to_hex(reader.bytes(reader.remaining()));

  std::vector<std::string> paths = paths_by_build_id(build_id, search);
  const std::string home = folder_of(debug_file.path());
  paths.push_back(name.starts_with('/') ? name : fmt::format("{}/{}", home, name));
  paths.push_back(fmt::format("{}/{}", home, file_name_of(name)));
  if (name.starts_with(kSystemFolder)) {
    // A debug package may have been unpacked somewhere else.
    for (const std::string& folder : search.debug_folders) {
      paths.push_back(folder + name.substr(kSystemFolder.size()));
    }
  }
  for (const std::string& path : paths) {
    if (Image file = open_or_null(path); file && file->build_id() == build_id) return file;
  }
  return download(build_id, search);
}

std::vector<std::string> split_file_candidates(const ElfImage& image, const std::string& path,
                                               const SymbolSearch& search) {
  std::vector<std::string> paths = {
      path, fmt::format("{}/{}", folder_of(image.path()), file_name_of(path))};
  for (const std::string& folder : search.debug_folders) {
    paths.push_back(fmt::format("{}/{}", folder, file_name_of(path)));
  }
  return paths;
}

}  // namespace framelens::binary
