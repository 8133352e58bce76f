#include "overlay/remote.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"

namespace framelens::overlay {
namespace {

constexpr size_t kMostSilentCallers = 16;
constexpr size_t kMostAnswerBytes = size_t{64} << 10;
// A save takes a second, and then as long as the disk needs.
constexpr int kAnswerPatienceMs = 60'000;
constexpr char kDone = '+';
constexpr char kRefused = '-';

std::string socket_prefix() { return fmt::format("framelens-overlay-{}-", geteuid()); }

// Calls bind() or connect().
UniqueFd socket_at(std::string_view name, int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t size = name.copy(address.sun_path + 1, sizeof(address.sun_path) - 1);
  UniqueFd made(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (attach(made.get(), reinterpret_cast<const sockaddr*>(&address),
             static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + size)) != 0) {
    return {};
  }
  return made;
}

struct RunningOverlay {
  UniqueFd connection;
  int pid;
};

Result<std::vector<RunningOverlay>> find_overlays() {
  const auto sockets = read_file("/proc/net/unix");
  if (!sockets) return sockets.error();
  const std::string mark = " @" + socket_prefix();
  std::set<std::string_view> names;
  for (const std::string_view line : split(*sockets, '\n')) {
    if (const size_t at = line.find(mark); at != std::string_view::npos)
      names.insert(line.substr(at + 2));
  }
  std::vector<RunningOverlay> found;
  for (const std::string_view name : names) {
    UniqueFd connection = socket_at(name, connect);
    if (const auto pid = own_peer_of(connection.get()))
      found.push_back({std::move(connection), *pid});
  }
  return found;
}

Result<RunningOverlay> choose_overlay(int pid) {
  auto found = find_overlays();
  if (!found) return found.error();
  std::erase_if(*found, [pid](const RunningOverlay& each) {
    return pid != 0 && each.pid != pid && !is_descendant(pid, each.pid);
  });
  if (found->size() == 1) return std::move(found->front());
  if (found->empty()) {
    return fail("{}. Start one with: framelens overlay -- GAME",
                pid == 0 ? "you have no overlay running"
                         : fmt::format("process {} has no overlay of yours", pid));
  }
  std::vector<std::string> choices;
  for (const RunningOverlay& each : *found) {
    choices.push_back(fmt::format("\n  --pid {}  {}", each.pid,
                                  shorten(printable(shell_words(command_line_of(each.pid))), 100)));
  }
  return fail("{} overlays are running. Choose one:{}", found->size(), join(choices, ""));
}

}  // namespace

void Caller::answer(const Result<std::string>& text) const {
  const std::string bytes = text ? kDone + *text : kRefused + text.error().message;
  send(connection.get(), bytes.data(), std::min(bytes.size(), kMostAnswerBytes),
       MSG_DONTWAIT | MSG_NOSIGNAL);
}

Result<RemoteControl> RemoteControl::open() {
  RemoteControl control;
  control.listener_ =
      socket_at(fmt::format("{}{}-{:x}", socket_prefix(), getpid(), now_ns()), bind);
  if (!control.listener_ || listen(control.listener_.get(), SOMAXCONN) != 0)
    return fail("cannot open the overlay's Unix socket: {}", errno_text(errno));
  return control;
}

void RemoteControl::add_waits(std::vector<pollfd>& waits) const {
  waits.push_back({listener_.get(), POLLIN, 0});
  for (const UniqueFd& connection : silent_) waits.push_back({connection.get(), POLLIN, 0});
}

std::vector<Caller> RemoteControl::receive() {
  while (UniqueFd connection{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    if (own_peer_of(connection.get())) silent_.push_back(std::move(connection));
  }
  std::vector<Caller> callers;
  for (UniqueFd& connection : std::exchange(silent_, {})) {
    std::array<char, 32> word{};
    const ssize_t size = recv(connection.get(), word.data(), word.size() - 1, MSG_DONTWAIT);
    if (size <= 0) {
      if (size < 0 && errno == EAGAIN && silent_.size() < kMostSilentCallers)
        silent_.push_back(std::move(connection));
      continue;
    }
    const auto* const name = std::ranges::find(kActionNames, std::string_view(word.data()));
    Caller caller{std::move(connection), static_cast<Action>(name - kActionNames.begin())};
    if (name == kActionNames.end()) {
      caller.answer(fail("the running overlay is of a release that lacks this action"));
    } else {
      callers.push_back(std::move(caller));
    }
  }
  return callers;
}

Result<std::string> ask_overlay(Action action, int pid) {
  const auto overlay = choose_overlay(pid);
  if (!overlay) return overlay.error();
  const std::string_view word = kActionNames[static_cast<size_t>(action)];
  send(overlay->connection.get(), word.data(), word.size(), MSG_NOSIGNAL);
  pollfd wait{overlay->connection.get(), POLLIN, 0};
  if (poll(&wait, 1, kAnswerPatienceMs) == 0)
    return fail("the overlay of process {} does not answer; it may be stopped", overlay->pid);
  std::string answer(kMostAnswerBytes, '\0');
  const ssize_t size = recv(wait.fd, answer.data(), answer.size(), 0);
  if (size <= 0) return fail("the overlay of process {} ended before it answered", overlay->pid);
  std::string text = answer.substr(1, size - 1);
  if (answer[0] == kDone) return text;
  return Error{text};
}

}  // namespace framelens::overlay
