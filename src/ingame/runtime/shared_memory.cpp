#include "ingame/runtime/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "wire/ring.h"

namespace framelens::runtime {

SharedMemory make_shared_memory(const char* name, size_t wanted_bytes, size_t least_bytes) {
  size_t bytes = wanted_bytes;
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes) {
    bytes = limit.rlim_cur / wire::kPageBytes * wire::kPageBytes;
  }
  if (bytes < least_bytes) return {};
  const int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (fd < 0) return {};
  if (ftruncate(fd, static_cast<off_t>(bytes)) != 0 ||
      fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    close_descriptor(fd);
    return {};
  }
  return {.fd = fd, .bytes = bytes};
}

void* map_shared_memory(SharedMemory memory) {
  void* address = mmap(nullptr, memory.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory.fd, 0);
  if (address == MAP_FAILED) return nullptr;
  madvise(address, memory.bytes, MADV_DONTDUMP);
  return address;
}

void close_descriptor(int fd) { syscall(SYS_close, fd); }

}  // namespace framelens::runtime
