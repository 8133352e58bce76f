#include "patch/trampolines.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "patch/instruction.h"

namespace framelens::patch {
namespace {

using Flow = Instruction::Flow;

constexpr uint8_t kJump = 0xE9;
constexpr uint8_t kShortJump = 0xEB;
constexpr uint8_t kTrap = 0xCC;

class Builder {
 public:
  explicit Builder(const Addresses& addresses) : at_(addresses) { put_number(at_.enter); }

  void add(const Entry& entry) {
    out_.code.resize((out_.code.size() + 15) / 16 * 16, kTrap);
    const uint64_t start = entry.start + at_.bias;
    const uint64_t long_jump = entry.relay ? *entry.relay + at_.bias : start;
    patch(long_jump, kJump, distance(long_jump + kJumpBytes, here()),
          entry.relay ? entry.at_relay : entry.at_start);
    if (entry.relay) {
      patch(start, kShortJump, static_cast<int8_t>(long_jump - start - kShortJumpBytes),
            entry.at_start);
    }
    if (entry.code) put_thunk(start, *entry.code);
    put_body(start, entry.moved);
  }

  Trampolines take() { return std::move(out_); }

 private:
  // A jump to one of the moved instructions.
  struct InnerJump {
    size_t end_offset;
    uint64_t target;
  };

  uint64_t here() const { return at_.code + out_.code.size(); }
  void put(std::initializer_list<uint8_t> bytes) { out_.code.insert(out_.code.end(), bytes); }
  template <typename Number>
  void put_number(Number number) {
    out_.code.resize(out_.code.size() + sizeof(number));
    set_number(out_.code.size() - sizeof(number), number);
  }
  template <typename Number>
  void set_number(size_t offset, Number number) {
    std::memcpy(&out_.code[offset], &number, sizeof(number));
  }
  int32_t distance(uint64_t from, uint64_t to) {
    out_.within_reach &= std::in_range<int32_t>(static_cast<int64_t>(to - from));
    return static_cast<int32_t>(to - from);
  }
  void put_distance(uint64_t to) { put_number(distance(here() + 4, to)); }
  void stands_for(uint64_t address, uint32_t pushed = 0) {
    out_.origins.push_back({static_cast<uint32_t>(out_.code.size()), pushed, address});
  }

  template <typename Distance>
  void patch(uint64_t address, uint8_t opcode, Distance by, std::span<const uint8_t> before) {
    wire::hooks::Patch made{.address = address, .size = 1 + sizeof(by), .after = {opcode}};
    std::memcpy(&made.after[1], &by, sizeof(by));
    std::ranges::copy(before, made.before.begin());
    out_.patches.push_back(made);
  }

  void put_thunk(uint64_t start, uint32_t code) {
    stands_for(start);
    put({0x50});  // push %rax
    stands_for(start, 8);
    put({0x51});  // push %rcx
    stands_for(start, 16);
    put({0x48, 0x8D, 0x05, 11, 0, 0, 0, 0xB9});  // lea 11(%rip), %rax; mov $code, %ecx
    put_number(code);
    put({0xFF, 0x25});  // jmp *enter(%rip)
    put_distance(at_.code);
  }

  void put_copy(const Instruction& in, binary::Bytes bytes) {
    const size_t offset = out_.code.size();
    out_.code.insert(out_.code.end(), bytes.begin(), bytes.begin() + in.size);
    if (in.base == Instruction::Base::kRip) {
      set_number(offset + in.displacement_offset, distance(here(), in.target));
    }
  }

  // Pushes the return address that the call had in its old place, and jumps.
  void put_call(const Instruction& in, binary::Bytes bytes) {
    const uint8_t jump_bytes = in.flow == Flow::kCall ? kJumpBytes : in.size;
    put({0xFF, 0x35, jump_bytes, 0, 0, 0});  // push jump_bytes(%rip)
    stands_for(in.address, 8);
    if (in.flow == Flow::kCall) {
      put({kJump});
      put_distance(in.target);
    } else {
      put_copy(in, bytes);
      out_.code[out_.code.size() - in.size + in.modrm_offset] ^= 2 << 3 ^ 4 << 3;  // FF /2 to FF /4
    }
    put_number(in.end());
  }

  void put_body(uint64_t start, binary::Bytes moved) {
    std::vector<std::pair<uint64_t, uint64_t>> new_places;
    std::vector<InnerJump> inner_jumps;
    Instruction in;
    for (size_t offset = 0; offset < moved.size(); offset += in.size) {
      const auto decoded = decode(moved.subspan(offset), start + offset);
      out_.within_reach &= decoded.has_value();  // The file was changed while it was read.
      if (!decoded) return;
      in = *decoded;
      new_places.emplace_back(in.address, here());
      stands_for(in.address);
      if (in.is_call()) {
        put_call(in, moved.subspan(offset));
      } else if (in.is_direct_jump()) {
        if (in.flow == Flow::kJump) put({kJump});
        if (in.flow != Flow::kJump) put({0x0F, static_cast<uint8_t>(0x80 | in.condition)});
        put_distance(in.target);
        if (in.target - start < moved.size()) inner_jumps.push_back({out_.code.size(), in.target});
      } else {
        put_copy(in, moved.subspan(offset));
      }
    }
    if (!in.ends_flow() && !in.is_call()) {
      stands_for(in.end());
      put({kJump});
      put_distance(in.end());
    }
    for (const InnerJump& jump : inner_jumps) {
      for (const auto& [old_place, new_place] : new_places) {
        if (old_place != jump.target) continue;
        set_number(jump.end_offset - 4, distance(at_.code + jump.end_offset, new_place));
      }
    }
  }

  Addresses at_;
  Trampolines out_;
};

}  // namespace

Trampolines build_trampolines(std::span<const Entry> entries, const Addresses& addresses) {
  Builder builder(addresses);
  for (const Entry& entry : entries) builder.add(entry);
  return builder.take();
}

}  // namespace framelens::patch
