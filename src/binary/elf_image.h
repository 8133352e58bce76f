// An opened x86-64 executable, library or debug file.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "binary/byte_reader.h"

namespace framelens::binary {

class MappedFile;

struct Segment {
  uint64_t address;
  uint64_t file_offset;
  uint64_t file_size;
  bool executable;
};

struct Section {
  std::string_view name;
  uint32_t type;
  uint64_t flags;
  uint64_t address;
  uint64_t size;
  uint32_t link;
  Bytes bytes;  // As stored, so perhaps compressed. Empty if the file does not hold them.
};

// Immutable and safe to share between threads. It holds a mapping and no descriptor, and stays
// usable after the file is deleted. If the file is overwritten in place, reads give arbitrary
// bytes but never fault, as long as the reading thread does not block SIGBUS (see MappedFile).
// Addresses are the ELF file's own virtual addresses.
class ElfImage {
 public:
  // Refuses all but regular files, without blocking. `known_as` becomes path(), for a file that
  // has to be opened by a detour such as /proc/PID/map_files.
  static Result<std::shared_ptr<const ElfImage>> open(const std::string& path,
                                                      const std::string& known_as = {});
  // This process's own, which is the same as that of every 64-bit process on the machine.
  static Result<std::shared_ptr<const ElfImage>> vdso();

  ~ElfImage();

  const std::string& path() const { return path_; }
  // Lower-case hex; may be empty.
  const std::string& build_id() const { return build_id_; }
  // Differs between all images that this process ever opens, and is never 0.
  uint32_t serial() const { return serial_; }

  Bytes bytes() const { return bytes_; }
  uint64_t entry_point() const { return entry_point_; }
  // The address of .eh_frame_hdr, or 0.
  uint64_t eh_frame_header() const { return eh_frame_header_; }
  const std::vector<Segment>& segments() const { return segments_; }
  // What is loaded from `address` to the end of its segment.
  Bytes bytes_at(uint64_t address) const;

  // Both read the section headers anew.
  std::vector<Section> sections() const;
  std::optional<Section> section(std::string_view name) const;

  // Whether all that was read so far came from the file as it was when opened. The first costs a
  // system call; the second is free, but misses a rewrite that keeps the layout and the build id.
  bool unchanged() const;
  bool headers_unchanged() const;

  // Takes the pages read so far out of this process's resident memory.
  void release_pages() const;

 private:
  ElfImage(std::string path, Bytes bytes, std::unique_ptr<MappedFile> file);
  static Result<std::shared_ptr<const ElfImage>> parse(std::string path, Bytes bytes,
                                                       std::unique_ptr<MappedFile> file);

  std::string path_;
  Bytes bytes_;
  std::unique_ptr<MappedFile> file_;  // Null for the vDSO.
  uint32_t serial_;
  std::string build_id_;
  uint64_t entry_point_ = 0;
  uint64_t eh_frame_header_ = 0;
  std::vector<Segment> segments_;
};

}  // namespace framelens::binary
