// The program's lines to the recorder, and its clock. It does not link src/base, since a program
// that is profiled must stay free of sanitizers.
#pragma once

#include <chrono>
#include <cstdlib>
#include <iostream>

#include "selftest/plan.h"

namespace framelens::selftest {

// A driver may have left half a line of its own on stdout.
template <typename... Fields>
void report(std::string_view word, const Fields&... fields) {
  std::cout << '\n' << word;
  ((std::cout << '\t' << fields), ...);
  std::cout << '\n' << std::flush;
}

[[noreturn]] inline void give_up(const std::string& cause_and_remedy) {
  report(line::kError, cause_and_remedy);
  std::_Exit(1);
}

inline int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace framelens::selftest
