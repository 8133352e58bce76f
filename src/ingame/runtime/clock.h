// CLOCK_MONOTONIC for the injected libraries, which may not use src/base.
#pragma once

#include <cstdint>
#include <ctime>

namespace framelens::runtime {

inline int64_t monotonic_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace framelens::runtime
