// A read-only mapping of a file that somebody else may overwrite or truncate at any time.
#pragma once

#include <memory>
#include <string>

#include "base/file.h"
#include "base/result.h"
#include "binary/byte_reader.h"

namespace framelens::binary {

// Reading a page that was truncated away raises SIGBUS. The first open() installs a handler which
// turns the whole mapping into zeros then, and passes any other SIGBUS on. So threads that read
// must not block SIGBUS, must expect any byte to change between two reads, and should ask whether
// the file is unchanged after reading, not before. Thread-safe; holds no descriptor.
class MappedFile {
 public:
  // Regular files only.
  static Result<std::unique_ptr<MappedFile>> open(const std::string& path);

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  Bytes bytes() const { return mapping_.bytes(); }

  // Compares the first bytes, where ELF keeps its layout and build id. Makes no system call.
  bool head_unchanged() const;
  // Also compares size and time. A file that was deleted or renamed over keeps its contents.
  bool unchanged() const;

  // Takes the pages read so far out of this process's resident memory.
  void release_pages() const;

  struct Guard;

 private:
  struct Stamp {
    uint64_t device;
    uint64_t inode;
    int64_t modified_s;
    int64_t modified_ns;
  };

  MappedFile(std::string path, Stamp stamp, Mapping mapping);

  std::string path_;
  Stamp stamp_;
  Mapping mapping_;
  Guard* guard_;
  std::string head_;
};

}  // namespace framelens::binary
