#include "wire/channel.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace framelens::wire {
namespace {

// Uses raw system calls where libc's are cancellation points: a zone must not be one.
class Connection {
 public:
  explicit Connection(SessionKey key)
      : fd_(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
    if (fd_ < 0) return;
    const SessionAddress address(key);
    if (syscall(SYS_connect, fd_, address.get(), address.size) != 0) {
      if (errno == ECONNREFUSED) state_ = Delivery::kGone;
      return;
    }
    // Anyone can take the name of a session that has ended.
    ucred peer{};
    socklen_t size = sizeof(peer);
    const bool ours = getsockopt(fd_, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
                      (peer.uid == geteuid() || peer.uid == 0);
    state_ = ours ? Delivery::kSent : Delivery::kGone;
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() {
    if (fd_ >= 0) syscall(SYS_close, fd_);
  }

  Delivery state() const { return state_; }
  bool send(const msghdr& message) const {
    return syscall(SYS_sendmsg, fd_, &message, MSG_NOSIGNAL) > 0;
  }

 private:
  int fd_;
  Delivery state_ = Delivery::kBusy;
};

}  // namespace

Delivery send_new_ring(SessionKey key, Sender sender, int control_fd, int ring_fd) {
  const Connection connection(key);
  if (connection.state() != Delivery::kSent) return connection.state();

  Message message{
      .version = kWireVersion, .kind = MessageKind::kNewRing, .pid = getpid(), .sender = sender};
  const std::array<int, 2> fds{control_fd, ring_fd};
  iovec part{.iov_base = &message, .iov_len = sizeof(message)};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(fds))> extra{};
  msghdr header{};
  header.msg_iov = &part;
  header.msg_iovlen = 1;
  header.msg_control = extra.data();
  header.msg_controllen = extra.size();
  auto* rights = reinterpret_cast<cmsghdr*>(extra.data());
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof(fds));
  std::memcpy(CMSG_DATA(rights), fds.data(), sizeof(fds));
  return connection.send(header) ? Delivery::kSent : Delivery::kBusy;
}

bool session_is_gone(SessionKey key) { return Connection(key).state() == Delivery::kGone; }

}  // namespace framelens::wire
