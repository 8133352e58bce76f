#include "session/folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <filesystem>

#include "base/process.h"
#include "base/text.h"
#include "excerpt/draft.h"
#include "wire/runtime_folder.h"

namespace framelens::session {
namespace {

constexpr const char* kEntrySuffix = ".session";
constexpr const char* kSocketSuffix = ".socket";

// A name may be longer than a file's, and hold any character.
std::string stem_of(std::string_view name) {
  uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
  for (const char c : name) {
    hash = (hash ^ static_cast<uint8_t>(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c)) * 0x100000001B3;
  }
  return fmt::format("{:016x}", hash);
}

std::string invitation_name(uint64_t key) {
  return fmt::format("{:x}{}", key, wire::kInvitationSuffix);
}

// Through the descriptor, since a socket's path has room for few characters.
sockaddr_un address_of(int folder, const std::string& stem) {
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}{}", folder, stem, kSocketSuffix)
      .copy(address.sun_path, sizeof(address.sun_path) - 1);
  return address;
}

Error unusable(const std::string& path, int number) {
  struct stat status{};
  const bool exists = lstat(path.c_str(), &status) == 0;
  std::string cause = errno_text(number);
  if (number == EINVAL) {
    cause = "its path must be absolute";
  } else if (exists && S_ISLNK(status.st_mode)) {
    cause = "it is a symbolic link";
  } else if (exists && status.st_uid != geteuid()) {
    cause =
        fmt::format("it belongs to user {}, and sessions are for one user alone", status.st_uid);
  } else if (number == EPERM) {
    cause = "other users can enter it, so it needs chmod 700";
  }
  return fail("cannot use the runtime folder {}: {}. {} chooses another, for the game too.",
              printable(path), cause, wire::kRuntimeFolderVariable);
}

}  // namespace

Result<Folder> Folder::open(bool make) {
  const wire::RuntimeFolder place(std::getenv(wire::kRuntimeFolderVariable));
  Folder folder;
  folder.path_ = place.path.data();
  folder.control_name_ = place.control_name.data();
  if (make && folder.path_.starts_with('/') && mkdir(place.path.data(), 0700) != 0 &&
      errno != EEXIST) {
    return unusable(folder.path_, errno);
  }
  folder.fd_ = UniqueFd(place.open());
  if (!folder.fd_ && (make || errno != ENOENT)) return unusable(folder.path_, errno);
  // systemd-tmpfiles spares a folder that is locked.
  flock(folder.fd_.get(), LOCK_SH | LOCK_NB);
  return folder;
}

// Testing an entry's lock takes it for a moment, so all who do take this one first.
UniqueFd Folder::lock() const {
  UniqueFd file(openat(fd_.get(), "lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  flock(file.get(), LOCK_EX);
  return file;
}

std::optional<Entry> Folder::read_entry(const std::string& stem) const {
  const UniqueFd file(openat(fd_.get(), (stem + kEntrySuffix).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  const bool is_running = flock(file.get(), LOCK_SH | LOCK_NB) != 0;
  auto bytes = read_all(file.get());
  return Entry{stem, is_running, Message(bytes ? std::move(*bytes) : std::string())};
}

std::vector<Entry> Folder::entries() const {
  const UniqueFd locked = lock();
  std::vector<Entry> entries;
  std::error_code error;
  for (const auto& file :
       std::filesystem::directory_iterator(fmt::format("/proc/self/fd/{}", fd_.get()), error)) {
    if (file.path().extension() != kEntrySuffix) continue;
    if (auto entry = read_entry(file.path().stem())) entries.push_back(std::move(*entry));
  }
  std::ranges::sort(entries, {}, [](const Entry& entry) { return entry.facts.text(key::kName); });
  return entries;
}

std::optional<Entry> Folder::find(const std::string& name) const {
  const UniqueFd locked = lock();
  return read_entry(stem_of(name));
}

void Folder::remove_files(const Entry& entry) const {
  withdraw(parse_number<uint64_t>(entry.facts.text(kInvitationKey).value_or("")).value_or(0));
  for (const char* suffix : {kSocketSuffix, kEntrySuffix}) {
    unlinkat(fd_.get(), (entry.stem + suffix).c_str(), 0);
  }
  const std::string file = entry.facts.text(key::kFile).value_or("");
  if (!file.empty()) excerpt::remove_abandoned_draft(file);
}

void Folder::remove_ended(const Entry& entry) const {
  const UniqueFd locked = lock();
  if (const auto now = read_entry(entry.stem); now && !now->is_running) remove_files(*now);
}

void Folder::remove_own(const std::string& name) const {
  const UniqueFd locked = lock();
  if (const auto entry = read_entry(stem_of(name))) remove_files(*entry);
}

Result<UniqueFd> Folder::claim(const std::string& name) const {
  const UniqueFd locked = lock();
  if (const auto old = read_entry(stem_of(name))) {
    if (old->is_running) {
      return fail("session {} is already running. Stop it, or choose another name.",
                  printable(name));
    }
    remove_files(*old);
  }
  UniqueFd file(openat(fd_.get(), (stem_of(name) + kEntrySuffix).c_str(),
                       O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600));
  if (!file || flock(file.get(), LOCK_EX | LOCK_NB) != 0) return unusable(path_, errno);
  const Status status = write_all(file.get(), Message().add(key::kName, name).bytes());
  if (!status) return fail("cannot write to {}: {}", printable(path_), status.error().message);
  return file;
}

Result<UniqueFd> Folder::listen(const std::string& name) const {
  UniqueFd listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const sockaddr_un address = address_of(fd_.get(), stem_of(name));
  unlink(address.sun_path);
  if (!listener ||
      bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 ||
      ::listen(listener.get(), SOMAXCONN) != 0) {
    return unusable(path_, errno);
  }
  return listener;
}

Result<UniqueFd> Folder::connect(const Entry& entry) const {
  UniqueFd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const sockaddr_un address = address_of(fd_.get(), entry.stem);
  if (!connection || ::connect(connection.get(), reinterpret_cast<const sockaddr*>(&address),
                               sizeof(address)) != 0) {
    return Error{errno_text(errno)};
  }
  if (!own_peer_of(connection.get())) return fail("it belongs to another user");
  return connection;
}

Status Folder::invite(uint64_t key, const std::string& invitation) const {
  // Half an invitation would be one for other processes.
  const std::string name = invitation_name(key);
  const std::string draft = name + ".new";
  const UniqueFd file(
      openat(fd_.get(), draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!file || !write_all(file.get(), invitation) ||
      renameat(fd_.get(), draft.c_str(), fd_.get(), name.c_str()) != 0) {
    return unusable(path_, errno);
  }
  return {};
}

void Folder::withdraw(uint64_t key) const { unlinkat(fd_.get(), invitation_name(key).c_str(), 0); }

}  // namespace framelens::session
