#include "record/hooks/messages.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

namespace framelens::record {
namespace {

// A message with room for one descriptor.
struct Envelope {
  Envelope(void* bytes, size_t size) : part{bytes, size} {}

  iovec part;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> extra{};
  msghdr header{.msg_iov = &part,
                .msg_iovlen = 1,
                .msg_control = extra.data(),
                .msg_controllen = CMSG_LEN(sizeof(int))};
};

}  // namespace

bool send_bytes(int socket, const void* bytes, size_t size, int fd) {
  Envelope envelope(const_cast<void*>(bytes), size);
  auto* rights = reinterpret_cast<cmsghdr*>(envelope.extra.data());
  *rights = {.cmsg_len = CMSG_LEN(sizeof(fd)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(rights), &fd, sizeof(fd));
  if (fd < 0) envelope.header.msg_controllen = 0;
  return sendmsg(socket, &envelope.header, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

bool receive_bytes(int socket, void* bytes, size_t size, UniqueFd* fd) {
  Envelope envelope(bytes, size);
  const ssize_t received = recvmsg(socket, &envelope.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  const cmsghdr* rights = received >= 0 ? CMSG_FIRSTHDR(&envelope.header) : nullptr;
  int number = -1;
  if (rights != nullptr && rights->cmsg_type == SCM_RIGHTS &&
      rights->cmsg_len == CMSG_LEN(sizeof(number))) {
    std::memcpy(&number, CMSG_DATA(rights), sizeof(number));
  }
  UniqueFd given(number);
  if (fd != nullptr) *fd = std::move(given);
  return received == static_cast<ssize_t>(size);
}

bool has_news(int socket, int patience_ms) {
  pollfd wait{.fd = socket, .events = POLLIN};
  return poll(&wait, 1, patience_ms) > 0;
}

}  // namespace framelens::record
