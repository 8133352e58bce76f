#include "base/process.h"

#include <dirent.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/file.h"
#include "base/text.h"

namespace framelens {
namespace {

std::string contents_of(const std::string& path) {
  auto text = read_file(path);
  return text ? std::move(*text) : std::string();
}

std::vector<int> numbered_entries(const std::string& folder) {
  std::vector<int> numbers;
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return numbers;
  while (const dirent* entry = readdir(listing)) {
    if (const auto number = parse_number<int>(entry->d_name)) numbers.push_back(*number);
  }
  closedir(listing);
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

}  // namespace

std::optional<ProcessStat> parse_process_stat(std::string_view line) {
  // The name may hold spaces and parentheses, so only the last ')' ends it. See proc(5).
  const size_t open = line.find(" (");
  const size_t close = line.rfind(") ");
  if (open == line.npos || close == line.npos || close < open) return std::nullopt;
  const auto fields = split(line.substr(close + 2), ' ');
  if (fields.size() < 18) return std::nullopt;
  // A process whose main thread has left shows as a zombie while its other threads run.
  const bool alone = parse_number<int>(fields[17]).value_or(0) <= 1;
  return ProcessStat{
      .pid = parse_number<int>(line.substr(0, open)).value_or(0),
      .parent = parse_number<int>(fields[1]).value_or(0),
      .name = std::string(line.substr(open + 2, close - open - 2)),
      .zombie = fields[0] == "Z" && alone,
      .cpu_ticks = parse_number<uint64_t>(fields[11]).value_or(0) +
                   parse_number<uint64_t>(fields[12]).value_or(0),
      .caught_signals = fields.size() > 31 ? parse_number<uint64_t>(fields[31]).value_or(0) : 0};
}

std::optional<ProcessStat> process_stat(int pid) {
  return parse_process_stat(contents_of(fmt::format("/proc/{}/stat", pid)));
}

std::vector<ProcessStat> descendants_of(int root) {
  std::vector<ProcessStat> all;
  for (const int pid : numbered_entries("/proc")) {
    auto stat = process_stat(pid);
    if (stat && !stat->zombie && pid != root) all.push_back(std::move(*stat));
  }
  std::vector<ProcessStat> found;
  for (size_t next = 0; next <= found.size(); ++next) {
    const int parent = next == 0 ? root : found[next - 1].pid;
    for (const ProcessStat& stat : all) {
      if (stat.parent == parent) found.push_back(stat);
    }
  }
  return found;
}

std::vector<int> process_tree(int root) {
  std::vector<int> pids{root};
  for (const ProcessStat& process : descendants_of(root)) {
    if (process.pid != getpid()) pids.push_back(process.pid);
  }
  return pids;
}

bool is_descendant(int pid, int root) {
  for (auto stat = process_stat(pid); stat; stat = process_stat(stat->parent)) {
    if (stat->parent == root) return true;
  }
  return false;
}

std::optional<ScheduleTimes> parse_schedule_times(std::string_view line) {
  const std::vector<std::string_view> words = split(line, ' ');
  if (words.size() < 2) return std::nullopt;
  return ScheduleTimes{parse_number<int64_t>(words[0]).value_or(0),
                       parse_number<int64_t>(words[1]).value_or(0)};
}

std::optional<int> own_peer_of(int socket) {
  ucred peer{};
  socklen_t size = sizeof(peer);
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid())
    return std::nullopt;
  return peer.pid;
}

std::vector<int> threads_of(int pid) { return numbered_entries(fmt::format("/proc/{}/task", pid)); }

std::vector<int> descriptors_of(int pid) {
  return numbered_entries(fmt::format("/proc/{}/fd", pid));
}

std::string thread_name(int pid, int tid) {
  return first_line_of(fmt::format("/proc/{}/task/{}/comm", pid, tid));
}

std::vector<std::string> command_line_of(int pid) {
  const std::string text = contents_of(fmt::format("/proc/{}/cmdline", pid));
  const auto words = split(text, '\0');
  return {words.begin(), words.end()};
}

std::optional<int> outer_tid(int pid, int inner_tid) {
  for (const int tid : threads_of(pid)) {
    const std::string status = contents_of(fmt::format("/proc/{}/task/{}/status", pid, tid));
    for (const std::string_view line : split(status, '\n')) {
      if (line.starts_with("NSpid:") && parse_number<int>(split(line, '\t').back()) == inner_tid) {
        return tid;
      }
    }
  }
  return std::nullopt;
}

std::vector<MemoryMapping> parse_mappings(std::string_view maps) {
  std::vector<MemoryMapping> mappings;
  for (const std::string_view line : split(maps, '\n')) {
    const auto fields = split(line, ' ');
    if (fields.size() < 5 || fields[1].size() < 3) continue;
    const auto range = split(fields[0], '-');
    if (range.size() != 2) continue;
    const size_t path_at = line.find_first_not_of(' ', fields[4].end() - line.begin());
    mappings.push_back({.start = parse_number<uint64_t>(range[0], 16).value_or(0),
                        .end = parse_number<uint64_t>(range[1], 16).value_or(0),
                        .file_offset = parse_number<uint64_t>(fields[2], 16).value_or(0),
                        .path = path_at == line.npos ? "" : std::string(line.substr(path_at)),
                        .executable = fields[1][2] == 'x',
                        .read_only = fields[1].starts_with("r-")});
  }
  return mappings;
}

std::vector<MemoryMapping> mappings_of(int pid) {
  return parse_mappings(contents_of(fmt::format("/proc/{}/maps", pid)));
}

std::vector<MemoryMapping> code_mappings_of(int pid) {
  std::vector<MemoryMapping> mappings = mappings_of(pid);
  std::erase_if(mappings, [](const MemoryMapping& mapping) { return !mapping.executable; });
  return mappings;
}

void lower_own_priority() {
  setpriority(PRIO_PROCESS, gettid(), std::min(getpriority(PRIO_PROCESS, 0) + 10, 19));
}

std::string read_link(const std::string& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t size = readlink(path.c_str(), target.data(), target.size());
  return size > 0 ? std::string(target.data(), size) : std::string();
}

std::string first_line_of(const std::string& path) {
  const std::string text = contents_of(path);
  return text.substr(0, text.find('\n'));
}

}  // namespace framelens
