#include "session/request_socket.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"

namespace framelens::session {
namespace {

constexpr size_t kMostBytes = size_t{16} << 20;

// Returns whether the other end has said all.
bool read_more(int connection, std::string& bytes) {
  std::array<char, 4096> piece{};
  while (bytes.size() < kMostBytes) {
    const ssize_t size = recv(connection, piece.data(), piece.size(), MSG_DONTWAIT);
    if (size <= 0) return size == 0 || errno != EAGAIN;
    bytes.append(piece.data(), size);
  }
  return true;
}

bool wait_for(int connection, short event, int64_t deadline_ns) {
  pollfd wait{.fd = connection, .events = event};
  const timespec timeout = to_timespec(std::max<int64_t>(deadline_ns - now_ns(), 0));
  return ppoll(&wait, 1, &timeout, nullptr) != 0;
}

void send_whole(int connection, Message message, int64_t deadline_ns) {
  std::string_view rest = message.add(key::kDone, "").bytes();
  while (!rest.empty() && wait_for(connection, POLLOUT, deadline_ns)) {
    const ssize_t size = send(connection, rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0 && errno != EAGAIN) break;
    rest.remove_prefix(std::max<ssize_t>(size, 0));
  }
  shutdown(connection, SHUT_WR);
}

}  // namespace

void Request::reply(Message answer) const {
  send_whole(connection.get(), std::move(answer), now_ns() + 100 * kMillisecond);
}

void RequestSocket::add_waits(std::vector<pollfd>& waits) const {
  waits.push_back({listener_.get(), POLLIN, 0});
  for (const Caller& caller : callers_) waits.push_back({caller.connection.get(), POLLIN, 0});
}

std::vector<Request> RequestSocket::receive() {
  while (UniqueFd connection{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    if (own_peer_of(connection.get())) callers_.push_back({std::move(connection)});
  }
  std::vector<Request> requests;
  for (Caller& caller : std::exchange(callers_, {})) {
    if (!read_more(caller.connection.get(), caller.bytes)) {
      callers_.push_back(std::move(caller));
    } else if (Message message(std::move(caller.bytes)); message.text(key::kDone)) {
      requests.push_back({std::move(caller.connection), std::move(message)});
    }
  }
  return requests;
}

Result<Message> exchange(int connection, const Message& request, int64_t patience_ns) {
  const int64_t deadline_ns = now_ns() + patience_ns;
  send_whole(connection, request, deadline_ns);
  std::string bytes;
  while (!read_more(connection, bytes)) {
    if (!wait_for(connection, POLLIN, deadline_ns)) {
      return fail("it has not answered in {}", format_duration(patience_ns));
    }
  }
  Message reply(std::move(bytes));
  if (!reply.text(key::kDone)) return fail("it closed the connection");
  return reply;
}

}  // namespace framelens::session
