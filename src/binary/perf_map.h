// Names for JIT code, from a /tmp/perf-PID.map that grows while the game runs.
// A line is "START SIZE name", in hex: see tools/perf/Documentation/jit-interface.txt in Linux.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace framelens::binary {

// For one thread.
class PerfMap {
 public:
  // Reads nothing yet. The file need not exist.
  explicit PerfMap(std::string path);

  // Reads what was appended; a half-written last line waits. Later entries win where they overlap
  // earlier ones. A file that was replaced or has shrunk is read from its start.
  // With `last_time`, a last line counts even without its line end.
  void refresh(bool last_time = false);

  std::optional<std::string> resolve(uint64_t address) const;

 private:
  struct Entry {
    uint64_t end;
    std::string name;
  };

  void add_line(std::string_view line);
  void split_at(uint64_t address);

  std::string path_;
  uint64_t inode_ = 0;
  int64_t offset_ = 0;
  std::map<uint64_t, Entry> entries_;  // By start; disjoint.
};

}  // namespace framelens::binary
