// How a game reaches a session: one connection per message to an abstract Unix socket.
//
// The game thus keeps no socket open that it might close or inherit by accident, the socket leaves
// nothing behind and is visible inside Steam's containers, and a refused connection proves that the
// recorder is gone. Both ends check the other's user. A message that needs an answer can wait for
// it on its own connection.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "wire/control.h"
#include "wire/events.h"

namespace framelens::wire {

enum class MessageKind : uint32_t {
  kNewRing = 1,       // Carries two descriptors: the control block and the ring.
  kProviderQuestion,  // Carries the control block, and is answered by a ProviderFilter.
  kPipelineLog,       // Carries the memory of pipeline_log.h.
  kShaderCounters,    // Carries a device's counters; see shader_profile.h.
  kShaderRewrite,     // Carries a Rewrite, and is answered by one byte.
  kOverlayWindow,     // Carries the memory of overlay.h.
};

// Which copy of the runtime in a process is speaking.
struct Sender {
  uint64_t image;    // Differs after an exec.
  uint64_t runtime;  // Differs between the copies in one image.
};

struct Message {
  uint32_t version;
  MessageKind kind;
  int32_t pid;        // As the game sees it, which differs inside a PID namespace.
  uint32_t provider;  // For kProviderQuestion. For kShaderCounters, the device's number.
  Sender sender;
};
static_assert(sizeof(Message) == 32);

struct SessionAddress {
  explicit SessionAddress(SessionKey key) {
    constexpr std::string_view kPrefix = "framelens-";
    address.sun_family = AF_UNIX;
    char* next = address.sun_path + 1;
    std::memcpy(next, kPrefix.data(), kPrefix.size());
    next += kPrefix.size();
    for (int shift = 60; shift >= 0; shift -= 4) {
      *next++ = "0123456789abcdef"[key.value >> shift & 15];
    }
    size = static_cast<socklen_t>(next - reinterpret_cast<char*>(&address));
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }

  sockaddr_un address{};
  socklen_t size;
};

enum class Delivery {
  kSent,
  kBusy,  // Out of descriptors or queue room; it may work later.
  kGone,
};

// None blocks or raises a signal. All may change errno.
Delivery send_new_ring(SessionKey key, Sender sender, int control_fd, int ring_fd);
Delivery send_pipeline_log(SessionKey key, Sender sender, int log_fd);
Delivery send_shader_counters(SessionKey key, Sender sender, uint32_t device, int counters_fd);
Delivery send_overlay_window(SessionKey key, int window_fd);
// One message of another layout, for a socket that expects it. kBusy with EFAULT means that a part
// cannot be read.
Delivery send_parts(SessionKey key, std::span<iovec> parts);
bool session_is_gone(SessionKey key);

// Waits up to two seconds for the answer. A session that knows of no providers leaves it as it is.
Delivery ask_about_provider(SessionKey key, Sender sender, int control_fd, uint32_t provider,
                            ProviderFilter& answer);

// Waits up to a minute. kSent means that the answer is in the memory.
Delivery ask_for_rewrite(SessionKey key, Sender sender, int request_fd);

}  // namespace framelens::wire
