#include "convert/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <memory>

namespace framelens::convert {

bool is_archive(std::string_view bytes) {
  constexpr std::array<std::string_view, 4> kMagics{"\x1F\x8B", "PK\x03\x04", "\x28\xB5\x2F\xFD",
                                                    "\xFD\x37zXZ"};
  constexpr size_t kTarMagicOffset = 257;
  return std::ranges::any_of(kMagics, [&](auto magic) { return bytes.starts_with(magic); }) ||
         (bytes.size() > kTarMagicOffset && bytes.substr(kTarMagicOffset).starts_with("ustar") &&
          bytes[kTarMagicOffset - 1] == '\0');
}

Status unpack(const Input& archive, uint64_t& budget, const std::function<Status(Member)>& visit) {
  const std::unique_ptr<struct archive, decltype(&archive_read_free)> owner(archive_read_new(),
                                                                            archive_read_free);
  struct archive* const reader = owner.get();
  // Each is named, since asking for all would let the library run other programs.
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_zstd,
                             archive_read_support_filter_xz, archive_read_support_format_zip,
                             archive_read_support_format_tar, archive_read_support_format_raw}) {
    support(reader);
  }
  const auto damaged = [&] {
    const char* cause = archive_error_string(reader);
    return archive.error(
        fmt::format("it cannot be unpacked ({}): copy it again, or unpack it yourself",
                    printable(cause != nullptr ? trimmed(cause) : "it is damaged")));
  };
  if (archive_read_open_memory(reader, archive.bytes().data(), archive.bytes().size()) < 0)
    return damaged();
  std::vector<char> block(size_t{1} << 16);
  for (;;) {
    archive_entry* entry = nullptr;
    const int header = archive_read_next_header(reader, &entry);
    if (header == ARCHIVE_EOF) return {};
    if (header < ARCHIVE_WARN) return damaged();
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const bool is_raw = archive_format(reader) == ARCHIVE_FORMAT_RAW;
    const char* name = archive_entry_pathname(entry);
    Member member{.name = name != nullptr && !is_raw ? name : ""};
    la_ssize_t size = 0;
    while ((size = archive_read_data(reader, block.data(), block.size())) > 0) {
      if (static_cast<uint64_t>(size) > budget) {
        return archive.error(
            fmt::format("it unpacks to more than {}: unpack it yourself, if that "
                        "is right",
                        format_bytes(most_unpacked_bytes(archive.bytes().size()))));
      }
      budget -= size;
      member.bytes.append(block.data(), size);
    }
    if (size < 0) return damaged();
    if (Status status = visit(std::move(member)); !status) return status;
  }
}

}  // namespace framelens::convert
