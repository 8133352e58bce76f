// What the benchmark programs share: each takes a count and prints one line of JSON.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>

inline int64_t cpu_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

inline int64_t count_argument(int argc, char** argv) {
  return argc > 1 ? std::strtoll(argv[1], nullptr, 10) : 1'000'000;
}

// Runs `work`, and prints the CPU time that it took on this thread and that the process has used.
template <typename Work>
int measure(const Work& work) {
  const int64_t start_ns = cpu_ns(CLOCK_THREAD_CPUTIME_ID);
  work();
  const int64_t thread_ns = cpu_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
  std::printf("{\"thread_ns\": %ld, \"process_ns\": %ld}\n", thread_ns,
              cpu_ns(CLOCK_PROCESS_CPUTIME_ID));
  return 0;
}
