// The recorder's end of the messages of wire/hooks.h.
#pragma once

#include <optional>

#include "base/file.h"

namespace framelens::record {

bool send_bytes(int socket, const void* bytes, size_t size, int fd);
bool receive_bytes(int socket, void* bytes, size_t size, UniqueFd* fd);

// Whether a message or the connection's end is there, within `patience_ms`.
bool has_news(int socket, int patience_ms);

// Neither waits.
template <typename Message>
bool send_message(int socket, const Message& message, int fd = -1) {
  return send_bytes(socket, &message, sizeof(message), fd);
}
template <typename Message>
std::optional<Message> receive_message(int socket, UniqueFd* fd = nullptr) {
  Message message{};
  if (!receive_bytes(socket, &message, sizeof(message), fd)) return std::nullopt;
  return message;
}

}  // namespace framelens::record
