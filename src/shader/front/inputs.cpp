#include "shader/front/inputs.h"

#include <dirent.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <memory>

#include "base/file.h"
#include "base/text.h"
#include "base/text_file.h"
#include "shader/front/tokens.h"

namespace framelens::shader {
namespace {

constexpr uint64_t kMostBytes = uint64_t{64} << 20;

bool is_kind(const std::string& path, mode_t kind) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && (status.st_mode & S_IFMT) == kind;
}

// Of several that differ only in case, the exact one, or else the first in byte order.
std::string entry_in(const std::string& folder, std::string_view name, mode_t kind) {
  if (is_kind(folder + std::string(name), kind)) return std::string(name);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.empty() ? "." : folder.c_str()),
                                                    closedir);
  const std::string wanted = lower_case(name);
  std::string best;
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view candidate = entry->d_name;
    if (candidate.size() != name.size() || lower_case(candidate) != wanted) continue;
    if ((best.empty() || candidate < best) && is_kind(folder + entry->d_name, kind)) {
      best = candidate;
    }
  }
  return best;
}

std::string find_as_windows(std::string path) {
  if (is_kind(path, S_IFREG)) return path;
  std::ranges::replace(path, '\\', '/');
  std::string found = path.starts_with('/') ? "/" : "";
  std::vector<std::string_view> parts = split(path, '/');
  std::erase_if(parts, [](std::string_view part) { return part.empty() || part == "."; });
  for (size_t i = 0; i < parts.size(); ++i) {
    const bool last = i + 1 == parts.size();
    const std::string name = entry_in(found, parts[i], last ? S_IFREG : S_IFDIR);
    if (name.empty()) return "";
    found += name;
    if (last) return found;
    found += '/';
  }
  return "";
}

uint64_t hash_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace

std::string Inputs::find(const std::string& path) {
  std::string found = find_as_windows(path);
  if (found.empty()) note({.sought = path});
  return found;
}

Result<std::string> Inputs::read(const std::string& sought, const std::string& found) {
  auto bytes = read_file(found, kMostBytes);
  had_read_error_ = had_read_error_ || !bytes;
  if (bytes) note({sought, found, hash_of(*bytes)});
  return bytes;
}

void Inputs::note(SourceInput input) {
  if (std::ranges::find(inputs_, input) == inputs_.end()) inputs_.push_back(std::move(input));
}

Result<std::string> text_of(const std::string& path, std::string_view bytes) {
  std::string text = decode_text(bytes);
  if (text.find('\0') == std::string::npos) return text;
  return fail(
      "{}: this is binary data, and neither a shader's source nor SPIR-V: check that it is "
      "the right file",
      printable(path));
}

bool is_current(const SourceInput& input) {
  if (find_as_windows(input.sought) != input.found) return false;
  if (input.found.empty()) return true;
  const auto bytes = read_file(input.found, kMostBytes);
  return bytes && hash_of(*bytes) == input.content_hash;
}

}  // namespace framelens::shader
