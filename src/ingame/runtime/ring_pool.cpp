#include "ingame/runtime/ring_pool.h"

#include <sys/mman.h>

#include <atomic>
#include <new>

#include "ingame/runtime/control_block.h"
#include "ingame/runtime/lock.h"
#include "ingame/runtime/shared_memory.h"

namespace framelens::runtime {
namespace {

// After a failure, so that a game out of descriptors does not make system calls in every zone.
constexpr int64_t kRetryNs = 5'000'000;

constinit Ring* all_rings = nullptr;
constinit int64_t next_attempt_ns = 0;

void destroy(Ring* ring) {
  munmap(ring->memory, ring->bytes);
  munmap(ring, sizeof(Ring));
}

void destroy_rings_of_ended_sessions() {
  for (Ring** link = &all_rings; *link != nullptr;) {
    Ring* ring = *link;
    if (ring->taken || control->slot_of(ring->key)) {
      link = &ring->next;
    } else {
      *link = ring->next;
      destroy(ring);
    }
  }
}

// malloc() is no option: the game's allocator may have zones in it.
Ring* map_ring(wire::SessionKey key, SharedMemory memory) {
  const auto shape = wire::RingShape::of(memory.bytes);
  void* shared = shape ? map_shared_memory(memory) : nullptr;
  if (shared == nullptr) return nullptr;
  void* own =
      mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (own == MAP_FAILED) {
    munmap(shared, memory.bytes);
    return nullptr;
  }
  return new (own) Ring{.writer = {static_cast<wire::RingHeader*>(shared), *shape},
                        .key = key,
                        .memory = shared,
                        .bytes = memory.bytes};
}

Ring* create_ring(wire::SessionKey key) {
  SharedMemory memory;
  Ring* ring = nullptr;
  // Under a limit on address space a smaller ring is better than none.
  for (size_t bytes = key.ring_bytes(); ring == nullptr; bytes /= 4) {
    if (memory.fd >= 0) close_descriptor(memory.fd);
    memory =
        make_shared_memory("framelens-ring", wire::kPageBytes + bytes, wire::RingShape::kMinBytes);
    if (memory.fd < 0) break;
    ring = map_ring(key, memory);
  }
  const auto delivery = ring != nullptr ? announce_ring(key, memory.fd) : wire::Delivery::kBusy;
  if (memory.fd >= 0) close_descriptor(memory.fd);
  if (delivery == wire::Delivery::kSent) return ring;

  if (ring != nullptr) destroy(ring);
  if (delivery == wire::Delivery::kGone) {
    control->leave(key);
  } else {
    next_attempt_ns = monotonic_ns() + kRetryNs;
  }
  return nullptr;
}

}  // namespace

Ring* take_ring(wire::SessionKey key) {
  const ProcessLock lock;
  for (Ring* ring = all_rings; ring != nullptr; ring = ring->next) {
    if (!ring->taken && ring->key == key) {
      ring->taken = true;
      return ring;
    }
  }
  if (monotonic_ns() < next_attempt_ns) return nullptr;
  destroy_rings_of_ended_sessions();
  Ring* ring = create_ring(key);
  if (ring != nullptr) {
    ring->next = all_rings;
    std::atomic_signal_fence(std::memory_order_release);  // A fork may see either store.
    all_rings = ring;
  }
  return ring;
}

void give_back_ring(Ring* ring) {
  const ProcessLock lock;
  ring->taken = ring->introduced = ring->named = false;
  if (!control->slot_of(ring->key)) destroy_rings_of_ended_sessions();
}

void forget_rings_after_fork(bool in_use) {
  while (Ring* ring = all_rings) {
    all_rings = ring->next;
    if (in_use) {
      (void)mmap(ring->memory, ring->bytes, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
    } else {
      destroy(ring);
    }
  }
}

}  // namespace framelens::runtime
