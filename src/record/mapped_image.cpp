#include "record/mapped_image.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/file.h"

namespace framelens::record {
namespace {

using Image = std::shared_ptr<const binary::ElfImage>;

constexpr std::string_view kDeleted = " (deleted)";

Image open_if_same(const std::string& path, const MemoryMapping& mapping,
                   const FileIdentity& identity) {
  const auto image = binary::ElfImage::open(path, original_path(mapping.path));
  return image && (*image)->build_id().starts_with(identity.build_id) ? *image : nullptr;
}

// Whether `path` still names the mapped file, for when there is no build id to tell by.
bool is_in_place(int pid, const std::string& path, const MemoryMapping& mapping, uint64_t inode) {
  struct stat status{};
  if (inode == 0 || (stat(path.c_str(), &status) == 0 && status.st_ino == inode)) return true;
  // Overlay file systems may show another inode, so the kernel has the last word.
  const std::vector<MemoryMapping> now = code_mappings_of(pid);
  return std::any_of(now.begin(), now.end(), [&](const MemoryMapping& each) {
    return each.start == mapping.start && each.path == mapping.path;
  });
}

bool copy_mapping(int memory, const MemoryMapping& mapping, int copy) {
  std::string buffer(size_t{1} << 18, '\0');
  for (uint64_t done = 0; done < mapping.end - mapping.start;) {
    const ssize_t size =
        pread(memory, buffer.data(), std::min(buffer.size(), mapping.end - mapping.start - done),
              static_cast<off_t>(mapping.start + done));
    if (size <= 0 ||
        pwrite(copy, buffer.data(), size, static_cast<off_t>(mapping.file_offset + done)) != size) {
      return false;
    }
    done += size;
  }
  return true;
}

// The read-only parts of the file, out of the process's memory. They hold the unwind tables and the
// build id, by which a debug file can still be found, but no symbols.
Image copy_from_memory(int pid, const MemoryMapping& code, const FileIdentity& identity) {
  const UniqueFd memory(open(fmt::format("/proc/{}/mem", pid).c_str(), O_RDONLY | O_CLOEXEC));
  const UniqueFd copy(memfd_create("image", MFD_CLOEXEC));
  std::vector<MemoryMapping> all = mappings_of(pid);
  std::erase_if(all, [&](const MemoryMapping& each) {
    return original_path(each.path) != original_path(code.path);
  });
  auto part = std::find_if(all.begin(), all.end(),
                           [&](const MemoryMapping& each) { return each.end > code.start; });
  if (part == all.end() || part->start >= code.end) return nullptr;
  // The same path may be loaded more than once. The parts of one load follow each other.
  while (part != all.begin() && std::prev(part)->end == part->start && std::prev(part)->read_only &&
         std::prev(part)->file_offset <= part->file_offset) {
    --part;
  }
  for (; part != all.end() && part->read_only; ++part) {
    if (!copy_mapping(memory.get(), *part, copy.get())) return nullptr;
  }
  return open_if_same(fmt::format("/proc/self/fd/{}", copy.get()), code, identity);
}

}  // namespace

std::string original_path(const std::string& path) {
  return path.ends_with(kDeleted) ? path.substr(0, path.size() - kDeleted.size()) : path;
}

Image open_mapped_image(int pid, const MemoryMapping& mapping, const FileIdentity& identity) {
  if (mapping.path == "[vdso]") {
    const auto vdso = binary::ElfImage::vdso();
    return vdso ? *vdso : nullptr;
  }
  // The process may have another root, as in Steam's containers, but may also have ended.
  const std::string rooted = fmt::format("/proc/{}/root{}", pid, mapping.path);
  const std::string path = access(rooted.c_str(), F_OK) == 0 ? rooted : mapping.path;
  if (is_in_place(pid, path, mapping, identity.inode)) {
    // If the process ends between these two, the plain path is all that is left.
    if (Image image = open_if_same(path, mapping, identity)) return image;
    if (access(rooted.c_str(), F_OK) != 0) {
      if (Image image = open_if_same(mapping.path, mapping, identity)) return image;
    } else if (identity.build_id.empty()) {
      return nullptr;  // It is the right file, and no ELF.
    }
  }
  // Only root may follow the links in map_files.
  std::string link = fmt::format("/proc/{}/exe", pid);
  if (original_path(read_link(link)) != original_path(mapping.path)) {
    link = fmt::format("/proc/{}/map_files/{:x}-{:x}", pid, mapping.start, mapping.end);
  }
  if (Image image = open_if_same(link, mapping, identity)) return image;
  return copy_from_memory(pid, mapping, identity);
}

}  // namespace framelens::record
