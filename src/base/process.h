// What /proc says about other processes. A process may end at any moment, so everything here
// answers with nothing rather than with an error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace framelens {

struct ProcessStat {
  int pid = 0;
  int parent = 0;
  std::string name;
  bool zombie = false;
  uint64_t cpu_ticks = 0;
  uint64_t caught_signals = 0;  // Bit n - 1 for signal n.
};

// A thread's totals, from its schedstat.
struct ScheduleTimes {
  bool operator==(const ScheduleTimes&) const = default;

  int64_t running_ns = 0;
  int64_t ready_ns = 0;
};
std::optional<ScheduleTimes> parse_schedule_times(std::string_view line);

struct MemoryMapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t file_offset = 0;
  std::string path;  // Empty for anonymous memory.
  bool executable = true;
  bool read_only = true;
};

std::optional<ProcessStat> parse_process_stat(std::string_view line);
std::optional<ProcessStat> process_stat(int pid);

// Every process beneath `root` that has not ended, parents before their children.
std::vector<ProcessStat> descendants_of(int root);
// `root` and its descendants, without the calling process.
std::vector<int> process_tree(int root);
bool is_descendant(int pid, int root);

// The process at the other end of a Unix socket, unless that is another user's.
std::optional<int> own_peer_of(int socket);

std::vector<int> threads_of(int pid);
std::vector<int> descriptors_of(int pid);
std::string thread_name(int pid, int tid);
std::vector<std::string> command_line_of(int pid);

// The id, as we see it, of the thread of `pid` that calls itself `inner_tid` in its PID namespace.
std::optional<int> outer_tid(int pid, int inner_tid);

// From the text of /proc/PID/maps.
std::vector<MemoryMapping> parse_mappings(std::string_view maps);
std::vector<MemoryMapping> mappings_of(int pid);
std::vector<MemoryMapping> code_mappings_of(int pid);

// Of the calling thread alone, for work that must give way to the game.
void lower_own_priority();

// The target of a symbolic link, or nothing.
std::string read_link(const std::string& path);

// The first line of a small file such as a sysctl, or nothing.
std::string first_line_of(const std::string& path);

}  // namespace framelens
