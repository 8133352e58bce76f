#include "wire/channel.h"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <initializer_list>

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

  // With one or two descriptors.
  Delivery send(Message message, std::initializer_list<int> fds) const {
    if (state_ != Delivery::kSent) return state_;
    message.version = kWireVersion;
    message.pid = getpid();
    const size_t fd_bytes = fds.size() * sizeof(int);
    iovec part{.iov_base = &message, .iov_len = sizeof(message)};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(2 * sizeof(int))> extra{};
    msghdr header{};
    header.msg_iov = &part;
    header.msg_iovlen = 1;
    header.msg_control = extra.data();
    header.msg_controllen = extra.size();
    auto* rights = reinterpret_cast<cmsghdr*>(extra.data());
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(fd_bytes);
    std::memcpy(CMSG_DATA(rights), fds.begin(), fd_bytes);
    return syscall(SYS_sendmsg, fd_, &header, MSG_NOSIGNAL) > 0 ? Delivery::kSent : Delivery::kBusy;
  }

  Delivery send(std::span<iovec> parts) const {
    if (state_ != Delivery::kSent) return state_;
    msghdr header{};
    header.msg_iov = parts.data();
    header.msg_iovlen = parts.size();
    return syscall(SYS_sendmsg, fd_, &header, MSG_NOSIGNAL) > 0 ? Delivery::kSent : Delivery::kBusy;
  }

  // Returns how many bytes came, which is 0 if the other end has closed.
  template <typename Answer>
  long receive(Answer& answer, time_t seconds) const {
    pollfd wait{.fd = fd_, .events = POLLIN};
    timespec time_left{.tv_sec = seconds};  // The system call counts it down.
    while (syscall(SYS_ppoll, &wait, 1, &time_left, nullptr, 0) < 0 && errno == EINTR) {
    }
    return syscall(SYS_recvfrom, fd_, &answer, sizeof(answer), 0, nullptr, nullptr);
  }

 private:
  int fd_;
  Delivery state_ = Delivery::kBusy;
};

}  // namespace

Delivery send_new_ring(SessionKey key, Sender sender, int control_fd, int ring_fd) {
  return Connection(key).send({.kind = MessageKind::kNewRing, .sender = sender},
                              {control_fd, ring_fd});
}

Delivery send_pipeline_log(SessionKey key, Sender sender, int log_fd) {
  return Connection(key).send({.kind = MessageKind::kPipelineLog, .sender = sender}, {log_fd});
}

Delivery ask_about_provider(SessionKey key, Sender sender, int control_fd, uint32_t provider,
                            ProviderFilter& answer) {
  const Connection connection(key);
  const Delivery delivery = connection.send(
      {.kind = MessageKind::kProviderQuestion, .provider = provider, .sender = sender},
      {control_fd});
  return delivery == Delivery::kSent && connection.receive(answer, 2) < 0 ? Delivery::kBusy
                                                                          : delivery;
}

Delivery send_shader_counters(SessionKey key, Sender sender, uint32_t device, int counters_fd) {
  return Connection(key).send(
      {.kind = MessageKind::kShaderCounters, .provider = device, .sender = sender}, {counters_fd});
}

Delivery send_overlay_window(SessionKey key, int window_fd) {
  return Connection(key).send({.kind = MessageKind::kOverlayWindow}, {window_fd});
}

Delivery ask_for_rewrite(SessionKey key, Sender sender, int request_fd) {
  const Connection connection(key);
  const Delivery delivery =
      connection.send({.kind = MessageKind::kShaderRewrite, .sender = sender}, {request_fd});
  char answer = 0;
  return delivery == Delivery::kSent && connection.receive(answer, 60) < 1 ? Delivery::kBusy
                                                                           : delivery;
}

Delivery send_parts(SessionKey key, std::span<iovec> parts) { return Connection(key).send(parts); }

bool session_is_gone(SessionKey key) { return Connection(key).state() == Delivery::kGone; }

}  // namespace framelens::wire
