// The test's orders to a game that goes on drawing meanwhile: a line each, on stdin.
#pragma once

#include <poll.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <optional>
#include <sstream>
#include <string>

// It may wait a few milliseconds for one. The end of the input is the order "quit".
inline std::optional<std::istringstream> next_order(bool waits = true) {
  pollfd wait{STDIN_FILENO, POLLIN, 0};
  if (poll(&wait, 1, waits ? 8 : 0) <= 0) return std::nullopt;
  std::string line;
  for (char byte = 0; byte != '\n'; line += byte) {
    if (read(STDIN_FILENO, &byte, 1) != 1) return std::istringstream("quit");
  }
  return std::istringstream(line);
}

template <typename Value>
Value take(std::istringstream& order) {
  Value value{};
  order >> value;
  return value;
}

inline void answer(const std::string& text) {
  std::printf("= %s\n", text.c_str());
  std::fflush(stdout);
}

inline void save_bytes(const std::string& path, const void* bytes, size_t size) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return;
  std::fwrite(bytes, 1, size, file);
  std::fclose(file);
}

// Takes the CPU for so long.
extern "C" [[gnu::noinline]] inline void plan_route(int milliseconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
  while (std::chrono::steady_clock::now() < end) {
    for (int i = 0; i < 100'000; ++i) asm volatile("");
  }
}
