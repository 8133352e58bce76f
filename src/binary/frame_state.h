// What an unwinder knows at one frame: some registers, and a copy of the stack.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "binary/byte_reader.h"

namespace framelens::binary {

// DWARF register numbers, from figure 3.36 of the x86-64 psABI.
inline constexpr unsigned kRax = 0;
inline constexpr unsigned kRbx = 3;
inline constexpr unsigned kRbp = 6;
inline constexpr unsigned kRsp = 7;
inline constexpr unsigned kRip = 16;
inline constexpr unsigned kRegisterCount = 17;

// A value, or why there is none.
struct Recovered {
  enum class State : uint8_t { kKnown, kUnknownRegister, kOutOfStack, kInvalid };

  uint64_t value = 0;
  State state = State::kKnown;

  explicit operator bool() const { return state == State::kKnown; }
};

struct FrameState {
  std::array<uint64_t, kRegisterCount> values{};
  uint32_t known = 0;  // A bit for each register.

  Recovered get(uint64_t number) const {
    if (number >= kRegisterCount) return {0, Recovered::State::kInvalid};
    if (!(known >> number & 1)) return {0, Recovered::State::kUnknownRegister};
    return {values[number]};
  }

  void set(unsigned number, uint64_t value) {
    values[number] = value;
    known |= 1U << number;
  }
};

struct StackCopy {
  uint64_t start;
  Bytes bytes;

  // `size` is at most 8.
  Recovered read(uint64_t address, size_t size = 8) const {
    const uint64_t offset = address - start;
    if (offset >= bytes.size() || bytes.size() - offset < size) {
      return {0, Recovered::State::kOutOfStack};
    }
    uint64_t value = 0;
    std::memcpy(&value, bytes.data() + offset, size);
    return {value};
  }

  // Compilers do not update the CFI as an epilogue pops registers, so it goes on naming slots
  // that are now below the stack pointer. The register itself holds the value by then.
  bool was_popped(uint64_t slot) const { return start - slot - 1 < 128; }
};

}  // namespace framelens::binary
