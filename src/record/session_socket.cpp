#include "record/session_socket.h"

#include <sys/random.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>

#include "base/process.h"

namespace framelens::record {
namespace {

// Returns false while the message has yet to come.
bool read_message(Connection& connection, std::vector<Announcement>& announcements) {
  wire::Message message{};
  iovec part{.iov_base = &message, .iov_len = sizeof(message)};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(2 * sizeof(int))> extra{};
  msghdr header{};
  header.msg_iov = &part;
  header.msg_iovlen = 1;
  header.msg_control = extra.data();
  header.msg_controllen = extra.size();
  const ssize_t size = recvmsg(connection.socket.get(), &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (size < 0) return errno != EAGAIN;

  std::array<int, 2> fds{-1, -1};
  const cmsghdr* rights = CMSG_FIRSTHDR(&header);
  if (rights != nullptr && rights->cmsg_type == SCM_RIGHTS) {
    std::memcpy(fds.data(), CMSG_DATA(rights),
                std::min(sizeof(fds), rights->cmsg_len - CMSG_LEN(0)));
  }
  Announcement announcement{connection.pid, message, UniqueFd(fds[0]), UniqueFd(fds[1])};
  const bool is_question = message.kind == wire::MessageKind::kProviderQuestion ||
                           message.kind == wire::MessageKind::kShaderRewrite;
  if (is_question) announcement.connection = std::move(connection.socket);
  // A connection with no message only asks whether we are alive.
  if (size == sizeof(message) && message.kind >= wire::MessageKind::kNewRing &&
      message.kind <= wire::MessageKind::kOverlayWindow) {
    announcements.push_back(std::move(announcement));
  }
  return true;
}

}  // namespace

Result<SessionSocket> SessionSocket::open(bool monotonic_clock, bool wait_when_full,
                                          size_t ring_bytes) {
  uint64_t random = 0;
  if (getrandom(&random, sizeof(random), 0) != sizeof(random)) {
    return fail("cannot draw a name for the session: {}", errno_text(errno));
  }
  SessionSocket session;
  session.key_ = wire::SessionKey::make(random, monotonic_clock, wait_when_full,
                                        std::countr_zero(std::bit_ceil(ring_bytes)));
  session.listener_ = UniqueFd(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const wire::SessionAddress address(session.key_);
  if (!session.listener_ || bind(session.fd(), address.get(), address.size) != 0 ||
      listen(session.fd(), SOMAXCONN) != 0) {
    return fail("cannot open the session's Unix socket: {}", errno_text(errno));
  }
  return session;
}

void SessionSocket::accept(int root_pid, std::vector<Connection>& connections) {
  // Each message brings descriptors, so only so many are taken at once.
  constexpr int kMostAtOnce = 128;
  for (int i = 0; i < kMostAtOnce && listener_; ++i) {
    UniqueFd connection(accept4(fd(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!connection) break;
    ucred peer{};
    socklen_t size = sizeof(peer);
    if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) continue;
    if (peer.uid == geteuid() || peer.pid == root_pid || is_descendant(peer.pid, root_pid)) {
      callers_.insert(peer.pid);
      connections.push_back({std::move(connection), peer.pid});
    }
  }
}

std::vector<Announcement> SessionSocket::receive(int root_pid) {
  accept(root_pid, waiting_);
  std::vector<Announcement> announcements;
  std::vector<Connection> silent;
  for (Connection& connection : waiting_) {
    if (!read_message(connection, announcements)) silent.push_back(std::move(connection));
  }
  waiting_ = std::move(silent);
  return announcements;
}

}  // namespace framelens::record
