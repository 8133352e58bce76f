#include "patch/entry_plan.h"

#include <algorithm>
#include <variant>

#include "patch/instruction.h"

namespace framelens::patch {
namespace {

using Flow = Instruction::Flow;

constexpr uint64_t kMostMovedBytes = 1024;
constexpr uint64_t kMostPaddingBytes = 64;

bool can_move(const Instruction& in) {
  return in.flow != Flow::kShortBranch && !(in.flow == Flow::kIndirectCall && in.uses_rsp);
}

bool short_jump_reaches(uint64_t from, uint64_t to) {
  return to - (from + kShortJumpBytes) + 128 < 256;
}

class Planner {
 public:
  Planner(const binary::ElfImage& image, const Targets& targets, std::span<Function> functions)
      : image_(image), targets_(targets), functions_(functions), states_(functions.size()) {}

  std::vector<Entry> run(std::span<const std::optional<uint32_t>> codes) {
    std::vector<size_t> cramped;
    for (size_t i = 0; i < functions_.size(); ++i) {
      if (!codes[i] || functions_[i].obstacle != Obstacle::kNone) continue;
      functions_[i].obstacle = overwrite(i, kJumpBytes);
      if (functions_[i].obstacle != Obstacle::kNone) cramped.push_back(i);
    }
    for (const size_t i : cramped) {
      if (overwrite(i, kShortJumpBytes) != Obstacle::kNone) continue;
      states_[i].relay = find_relay(i);
      if (states_[i].relay) {
        functions_[i].obstacle = Obstacle::kNone;
      } else {
        states_[i].overwritten = 0;
      }
    }

    std::vector<Entry> entries;
    for (size_t i = 0; i < functions_.size(); ++i) {
      const State& state = states_[i];
      if (state.overwritten == 0) continue;
      const binary::Bytes moved = code_at(functions_[i].start, state.moved);
      Entry& entry = entries.emplace_back(
          Entry{functions_[i].start, {moved.begin(), moved.end()}, codes[i], state.relay});
      std::ranges::copy(code_at(entry.start, entry.relay ? kShortJumpBytes : kJumpBytes),
                        entry.at_start.begin());
      if (entry.relay) std::ranges::copy(code_at(*entry.relay, kJumpBytes), entry.at_relay.begin());
    }
    return entries;
  }

 private:
  struct State {
    uint64_t overwritten = 0;  // From the start, perhaps into the padding that follows.
    uint64_t moved = 0;
    uint64_t padding_taken = 0;  // By relays, from the padding's end.
    std::optional<uint64_t> relay;
  };

  binary::Bytes code_at(uint64_t address, uint64_t size) const {
    return binary::slice(image_.bytes_at(address), 0, size);
  }

  // The bytes between a function and the next, if nothing can run them.
  uint64_t padding_after(size_t index) const {
    const Function& function = functions_[index];
    if (function.falls_through) return 0;
    const uint64_t limit = index + 1 < functions_.size() ? functions_[index + 1].start : UINT64_MAX;
    uint64_t end = function.end;
    while (end - function.end < kMostPaddingBytes) {
      const auto in = decode(image_.bytes_at(end), end);
      if (!in || !in->is_padding || in->end() > limit || targets_.at(end) != 0) break;
      end = in->end();
    }
    return end - function.end;
  }

  std::vector<Instruction> instructions_of(const Function& function, uint64_t least_bytes) const {
    std::vector<Instruction> instructions;
    const binary::Bytes code = code_at(function.start, function.size());
    for (uint64_t offset = 0; offset < std::min(least_bytes, code.size());) {
      const auto in = decode(code.subspan(offset), function.start + offset);
      if (!in) return {};
      instructions.push_back(*in);
      offset += in->size;
    }
    return instructions;
  }

  // A jump into the overwritten bytes must move to the trampoline with them, and then so must each
  // jump that could reach it in its old place. Returns how many bytes that makes.
  std::optional<uint64_t> bytes_with_all_jumps(const Function& function, uint64_t bytes) const {
    const std::vector<Instruction> all = instructions_of(function, function.size());
    uint64_t end = function.start + bytes;
    for (const Instruction& in : all) {
      if (in.is_direct_jump() && in.target - function.start < bytes) end = std::max(end, in.end());
    }
    for (uint64_t before = function.start + bytes; before != end;) {
      before = end;
      for (const Instruction& in : all) {
        if (in.is_direct_jump() && in.target >= function.start && in.target < end) {
          end = std::max(end, in.end());
        }
      }
    }
    if (end - function.start > kMostMovedBytes || function.has_indirect_jump) return std::nullopt;
    for (uint64_t address = function.start + 1; address < end; ++address) {
      if ((targets_.at(address) & Targets::kForeign) != 0) return std::nullopt;
    }
    return end - function.start;
  }

  // Plans to overwrite the first `bytes` of a function, or leaves its plan as it was.
  Obstacle overwrite(size_t index, uint64_t bytes) {
    const Function& function = functions_[index];
    if (bytes > function.size() &&
        bytes + states_[index].padding_taken > function.size() + padding_after(index)) {
      return Obstacle::kTooShort;
    }
    uint8_t marks = targets_.at(function.start) & Targets::kInner;
    const Obstacle by_jump = marks != 0 ? Obstacle::kLoopsToEntry : Obstacle::kJumpedInto;
    for (uint64_t offset = 1; offset < bytes; ++offset)
      marks |= targets_.at(function.start + offset);
    if ((marks & Targets::kForeign) != 0) return Obstacle::kJumpedInto;
    const auto needed = marks != 0 ? bytes_with_all_jumps(function, bytes) : bytes;
    if (!needed) return by_jump;

    const std::vector<Instruction> moved = instructions_of(function, *needed);
    if (moved.empty()) return Obstacle::kUndecodable;
    const uint64_t end = moved.back().end();
    for (const Instruction& in : moved) {
      const bool returns_too_early =
          in.is_call() && (in.end() != end || end < function.start + bytes);
      const bool splits_instruction =
          in.is_direct_jump() && in.target >= function.start && in.target < end &&
          std::ranges::count(moved, in.target, &Instruction::address) == 0;
      if (!can_move(in) || returns_too_early || splits_instruction) {
        return *needed > bytes ? by_jump : Obstacle::kImmovable;
      }
    }
    states_[index].overwritten = bytes;
    states_[index].moved = end - function.start;
    return Obstacle::kNone;
  }

  std::optional<uint64_t> relay_in_padding(size_t host, uint64_t from) {
    const Function& function = functions_[host];
    State& state = states_[host];
    const uint64_t end = function.end + padding_after(host) - state.padding_taken;
    if (end < std::max(function.end, function.start + state.overwritten) + kJumpBytes ||
        !short_jump_reaches(from, end - kJumpBytes)) {
      return std::nullopt;
    }
    state.padding_taken += kJumpBytes;
    return end - kJumpBytes;
  }

  // Moving more of a neighbour frees the bytes after its own jump.
  std::optional<uint64_t> relay_in_function(size_t host, uint64_t from) {
    const Function& function = functions_[host];
    const uint64_t offset = std::max(states_[host].overwritten, kJumpBytes);
    if (function.obstacle != Obstacle::kNone || states_[host].relay ||
        !short_jump_reaches(from, function.start + offset) ||
        overwrite(host, offset + kJumpBytes) != Obstacle::kNone) {
      return std::nullopt;
    }
    return function.start + offset;
  }

  std::optional<uint64_t> find_relay(size_t index) {
    constexpr uint64_t kNear = 128 + kMostPaddingBytes;
    const uint64_t from = functions_[index].start;
    size_t first = index;
    while (first > 0 && functions_[first - 1].end + kNear > from) --first;
    for (const auto take : {&Planner::relay_in_padding, &Planner::relay_in_function}) {
      for (size_t i = first; i < functions_.size() && functions_[i].start < from + kNear; ++i) {
        if (const auto relay = (this->*take)(i, from)) return relay;
      }
    }
    return std::nullopt;
  }

  const binary::ElfImage& image_;
  const Targets& targets_;
  std::span<Function> functions_;
  std::vector<State> states_;
};

}  // namespace

std::vector<Entry> plan_entries(const binary::ElfImage& image, const Targets& targets,
                                std::span<Function> functions,
                                std::span<const std::optional<uint32_t>> codes) {
  return Planner(image, targets, functions).run(codes);
}

}  // namespace framelens::patch
