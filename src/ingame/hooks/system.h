// System calls without libc, which leave errno and the vector registers alone and are no points of
// cancellation.
#pragma once

#include <sys/mman.h>
#include <sys/syscall.h>

#include <array>
#include <cstdint>
#include <ctime>

namespace framelens::hooks {

// A failure gives the negated errno.
template <typename... Arguments>
int64_t system_call(int64_t number, Arguments... arguments) {
  const std::array<uint64_t, 6> words{(uint64_t)arguments...};
  register uint64_t fourth asm("r10") = words[3];
  register uint64_t fifth asm("r8") = words[4];
  register uint64_t sixth asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

// Readable and writable. Null on failure.
template <typename T = void>
T* map_memory(uint64_t address, uint64_t bytes, int flags, int fd = -1) {
  const int64_t result =
      system_call(SYS_mmap, address, bytes, PROT_READ | PROT_WRITE, flags, fd, 0);
  return result < 0 ? nullptr : reinterpret_cast<T*>(result);
}

inline int64_t monotonic_ns() {
  timespec time{};
  system_call(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

class Descriptor {
 public:
  explicit Descriptor(int64_t result = -1) : fd_(static_cast<int>(result)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(-1); }

  explicit operator bool() const { return fd_ >= 0; }
  int get() const { return fd_; }
  void reset(int fd) {
    if (fd_ >= 0) system_call(SYS_close, fd_);
    fd_ = fd;
  }

 private:
  int fd_;
};

class SignalsBlocked {
 public:
  SignalsBlocked() {
    const uint64_t all = ~uint64_t{0};
    system_call(SYS_rt_sigprocmask, kSetMask, &all, &before_, sizeof(all));
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { system_call(SYS_rt_sigprocmask, kSetMask, &before_, 0, sizeof(before_)); }

 private:
  static constexpr int kSetMask = 2;
  uint64_t before_ = 0;
};

}  // namespace framelens::hooks
