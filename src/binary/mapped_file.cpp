#include "binary/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>

namespace framelens::binary {

// Guards are reused but never freed, so the signal handler can walk them without a lock.
struct MappedFile::Guard {
  std::atomic<uint8_t*> start;
  std::atomic<size_t> size;
  Guard* next = nullptr;
  Guard* next_free = nullptr;
};

namespace {

using Guard = MappedFile::Guard;

constexpr size_t kHeadSize = 1024;

std::atomic<Guard*> all_guards;
std::mutex guards_mutex;
Guard* free_guards = nullptr;
struct sigaction previous_action;

bool replace_with_zeros(const uint8_t* fault) {
  for (Guard* guard = all_guards; guard; guard = guard->next) {
    uint8_t* start = guard->start;
    const size_t size = guard->size;
    // The second look at `start` rules out a size that belongs to the guard's next user.
    if (!start || fault < start || fault >= start + size || guard->start != start) continue;
    return mmap(start, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == start;
  }
  return false;
}

void on_bus_error(int number, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool ours = info->si_code > 0 && replace_with_zeros(static_cast<uint8_t*>(info->si_addr));
  errno = saved_errno;
  if (ours) return;
  if (previous_action.sa_handler == SIG_DFL || previous_action.sa_handler == SIG_IGN) {
    sigaction(number, &previous_action, nullptr);
    raise(number);
  } else if (previous_action.sa_flags & SA_SIGINFO) {
    previous_action.sa_sigaction(number, info, context);
  } else {
    previous_action.sa_handler(number);
  }
}

Guard* start_guarding(const Mapping& mapping) {
  const std::lock_guard lock(guards_mutex);
  if (!all_guards) {
    struct sigaction action{};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &previous_action);
  }
  if (!free_guards) all_guards = free_guards = new Guard{.next = all_guards};
  Guard* guard = std::exchange(free_guards, free_guards->next_free);
  guard->size = mapping.size();
  guard->start = mapping.data();
  return guard;
}

}  // namespace

Result<std::unique_ptr<MappedFile>> MappedFile::open(const std::string& path) {
  // Merely opening a device can have effects, so look first, and again in case it was swapped.
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return fail("cannot open {}: {}", path, errno_text(errno));
  if (!S_ISREG(status.st_mode)) return fail("{} is not a regular file", path);
  const UniqueFd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!fd || fstat(fd.get(), &status) != 0) {
    return fail("cannot open {}: {}", path, errno_text(errno));
  }
  if (!S_ISREG(status.st_mode)) return fail("{} is not a regular file", path);
  auto mapping = Mapping::map(fd.get(), status.st_size, Mapping::Access::kRead);
  if (!mapping) return fail("cannot map {}: {}", path, mapping.error().message);
  const Stamp stamp{status.st_dev, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  return std::unique_ptr<MappedFile>(new MappedFile(path, stamp, std::move(*mapping)));
}

MappedFile::MappedFile(std::string path, Stamp stamp, Mapping mapping)
    : path_(std::move(path)),
      stamp_(stamp),
      mapping_(std::move(mapping)),
      guard_(start_guarding(mapping_)),
      head_(reinterpret_cast<const char*>(mapping_.data()), std::min(mapping_.size(), kHeadSize)) {}

MappedFile::~MappedFile() {
  const std::lock_guard lock(guards_mutex);
  guard_->start = nullptr;
  guard_->next_free = std::exchange(free_guards, guard_);
}

bool MappedFile::head_unchanged() const {
  return head_ == std::string_view(reinterpret_cast<const char*>(mapping_.data()), head_.size());
}

bool MappedFile::unchanged() const {
  if (!head_unchanged()) return false;
  struct stat now{};
  if (stat(path_.c_str(), &now) != 0) return true;
  if (now.st_dev != stamp_.device || now.st_ino != stamp_.inode) return true;
  return static_cast<size_t>(now.st_size) == mapping_.size() &&
         now.st_mtim.tv_sec == stamp_.modified_s && now.st_mtim.tv_nsec == stamp_.modified_ns;
}

void MappedFile::release_pages() const { madvise(mapping_.data(), mapping_.size(), MADV_DONTNEED); }

}  // namespace framelens::binary
