#include "record/sdk_finder.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/process.h"

namespace framelens::record {
namespace {

// From mapping the library to running its constructor, the loader may relocate a large game.
constexpr int64_t kLoadingNs = 2 * kSecond;

bool join_session(wire::ControlHeader& control, wire::SessionKey key) {
  // A recorder that was killed leaves its slot taken until the game's ring fills.
  for (const auto& slot : control.sessions) {
    const wire::SessionKey other{slot.load()};
    if (other.value != 0 && wire::session_is_gone(other)) control.leave(other);
  }
  return control.join(key).has_value();
}

}  // namespace

bool is_control_block(std::string_view link, std::string_view name) {
  return link.starts_with(name.empty() ? fmt::format("/memfd:{}", wire::kControlName)
                                       : fmt::format("/memfd:{} (deleted)", name));
}

std::vector<GameMemory> control_blocks_of(int pid, std::string_view name) {
  std::vector<GameMemory> blocks;
  for (const int number : descriptors_of(pid)) {
    const std::string path = fmt::format("/proc/{}/fd/{}", pid, number);
    if (!is_control_block(read_link(path), name)) continue;
    auto memory = GameMemory::map(UniqueFd(open(path.c_str(), O_RDWR | O_CLOEXEC)).get());
    if (memory) blocks.push_back(std::move(*memory));
  }
  return blocks;
}

Joining join_block(int pid, GameMemory block, RingCollector& rings) {
  wire::ControlHeader& control = block.as_control();
  if (control.version == 0) return Joining::kNotReady;
  if (!rings.understands(pid, control.version)) return Joining::kImpossible;
  const bool is_late = !control.slot_of(rings.key());
  if (is_late && !join_session(control, rings.key())) {
    rings.warn(
        fmt::format("{} sessions already record process {}: stop one", wire::kMaxSessions, pid));
    return Joining::kImpossible;
  }
  rings.adopt(pid, std::move(block));
  return is_late ? Joining::kJoinedNow : Joining::kJoinedBefore;
}

void SdkFinder::expect(int pid) {
  const std::lock_guard lock(mutex_);
  expected_[pid] = now_ns() + kLoadingNs;
}

// Returns whether the process has a control block.
bool SdkFinder::attach(int pid, RingCollector& rings) const {
  bool found = false;
  for (GameMemory& memory : control_blocks_of(pid)) {
    const Joining joining = join_block(pid, std::move(memory), rings);
    found = found || joining != Joining::kNotReady;
    if (joining == Joining::kJoinedNow && root_pid_ == 0) {
      rings.warn(fmt::format("the first zones of process {} are missing: let it inherit {}", pid,
                             wire::kSessionsVariable));
    }
  }
  return found;
}

void SdkFinder::search(RingCollector& rings, int64_t time_ns) {
  if (root_pid_ != 0 && time_ns >= next_sweep_ns_) {
    next_sweep_ns_ = time_ns + kSecond;
    for (const int pid : process_tree(root_pid_)) attach(pid, rings);
  }
  const std::lock_guard lock(mutex_);
  std::erase_if(expected_, [&](const auto& entry) {
    const auto [pid, deadline_ns] = entry;
    const auto stat = process_stat(pid);
    if (!stat || stat->zombie || attach(pid, rings)) return true;
    if (time_ns >= deadline_ns && !rings.has_heard_from(pid)) {
      rings.warn(
          fmt::format("process {} has the SDK but closed its descriptor, so it cannot be "
                      "joined: start it with 'framelens record -- COMMAND'",
                      pid));
    }
    return time_ns >= deadline_ns;
  });
}

}  // namespace framelens::record
