// Anonymous memory that can be handed to a recorder.
#pragma once

#include <cstddef>

namespace framelens::runtime {

struct SharedMemory {
  int fd = -1;  // Negative on failure.
  size_t bytes = 0;
};

// Makes zeroed memory of a sealed size, so that the recorder's mapping cannot fault. It comes out
// smaller than `wanted_bytes` under a file size limit, whose breach would kill the game.
SharedMemory make_shared_memory(const char* name, size_t wanted_bytes, size_t least_bytes);

// Maps it where no core dump includes it. Returns null on failure.
void* map_shared_memory(SharedMemory memory);

// Unlike close(), not a cancellation point.
void close_descriptor(int fd);

}  // namespace framelens::runtime
