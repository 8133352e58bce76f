#include "ingame/hooks/connection.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

namespace framelens::hooks {
namespace {

// Planning the largest programs takes a few seconds on a busy machine.
constexpr timespec kPatience{.tv_sec = 30, .tv_nsec = 0};

struct Rights {
  size_t size = CMSG_LEN(sizeof(int));
  int level = SOL_SOCKET;
  int type = SCM_RIGHTS;
  int fd = -1;
};
static_assert(sizeof(Rights) == CMSG_SPACE(sizeof(int)));

}  // namespace

Connection::Connection()
    : socket_(system_call(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  if (!socket_) return;
  const wire::SessionAddress& address = *session.address;
  const int64_t result = system_call(SYS_connect, socket_.get(), address.get(), address.size);
  // Anyone can take the name of a session that has ended, and the answers become our code.
  ucred peer{};
  socklen_t size = sizeof(peer);
  if (result == 0 &&
      system_call(SYS_getsockopt, socket_.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
      (peer.uid == system_call(SYS_geteuid) || peer.uid == 0)) {
    return;
  }
  if (result == 0 || result == -ECONNREFUSED) session.recording = false;
  socket_.reset(-1);
}

bool Connection::send_bytes(const void* bytes, size_t size, int fd) {
  iovec part{const_cast<void*>(bytes), size};
  Rights rights{.fd = fd};
  const msghdr header{.msg_iov = &part,
                      .msg_iovlen = 1,
                      .msg_control = fd >= 0 ? &rights : nullptr,
                      .msg_controllen = fd >= 0 ? sizeof(rights) : 0};
  return socket_ && system_call(SYS_sendmsg, socket_.get(), &header, MSG_NOSIGNAL) > 0;
}

bool Connection::receive_bytes(void* bytes, size_t size, Descriptor* fd) {
  if (!socket_) return false;
  pollfd wait{.fd = socket_.get(), .events = POLLIN};
  timespec left = kPatience;  // The kernel counts it down.
  while (system_call(SYS_ppoll, &wait, 1, &left, 0, 0) == -EINTR) {
  }
  iovec part{bytes, size};
  Rights rights;
  msghdr header{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = &rights, .msg_controllen = sizeof(rights)};
  const int64_t received = system_call(SYS_recvmsg, socket_.get(), &header, MSG_CMSG_CLOEXEC);
  if (fd != nullptr) fd->reset(rights.fd);
  return received == static_cast<int64_t>(size) && (fd == nullptr || *fd);
}

Request make_request(RequestKind kind) {
  return {
      .kind = kind, .pid = static_cast<int32_t>(system_call(SYS_getpid)), .image = session.image};
}

}  // namespace framelens::hooks
