// The one clock of a capture: nanoseconds on CLOCK_MONOTONIC.
#pragma once

#include <cstdint>
#include <ctime>

namespace framelens {

inline constexpr int64_t kMicrosecond = 1'000;
inline constexpr int64_t kMillisecond = 1'000'000;
inline constexpr int64_t kSecond = 1'000'000'000;

inline int64_t read_clock_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

inline int64_t now_ns() { return read_clock_ns(CLOCK_MONOTONIC); }

inline timespec to_timespec(int64_t duration_ns) {
  return {.tv_sec = duration_ns / kSecond, .tv_nsec = duration_ns % kSecond};
}

}  // namespace framelens
