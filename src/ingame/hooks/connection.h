// One exchange with the recorder. No descriptor outlives it, so a game can close none of ours.
#pragma once

#include <cstddef>

#include "ingame/hooks/session.h"
#include "ingame/hooks/system.h"

namespace framelens::hooks {

class Connection {
 public:
  // A refusal shows that the recorder is gone, and ends the recording.
  Connection();

  template <typename Message>
  bool send(const Message& message, int fd = -1) {
    return send_bytes(&message, sizeof(message), fd);
  }
  // Gives up after a time-out.
  template <typename Message>
  bool receive(Message& message, Descriptor* fd = nullptr) {
    return receive_bytes(&message, sizeof(message), fd);
  }

 private:
  bool send_bytes(const void* bytes, size_t size, int fd);
  bool receive_bytes(void* bytes, size_t size, Descriptor* fd);

  Descriptor socket_;
};

Request make_request(RequestKind kind);

}  // namespace framelens::hooks
