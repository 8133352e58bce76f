#include "binary/dwarf_expression.h"

#include <dwarf.h>

namespace framelens::binary {
namespace {

using State = Recovered::State;

constexpr int kMostSteps = 1000;

std::optional<uint64_t> read_constant(uint8_t operation, ByteReader& reader) {
  if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) return operation - DW_OP_lit0;
  switch (operation) {
    case DW_OP_const1u:
      return reader.u8();
    case DW_OP_const1s:
      return reader.read<int8_t>();
    case DW_OP_const2u:
      return reader.u16();
    case DW_OP_const2s:
      return reader.read<int16_t>();
    case DW_OP_const4u:
      return reader.u32();
    case DW_OP_const4s:
      return reader.read<int32_t>();
    case DW_OP_const8u:
    case DW_OP_const8s:
      return reader.u64();
    case DW_OP_constu:
      return reader.uleb();
    case DW_OP_consts:
      return reader.sleb();
    default:
      return std::nullopt;
  }
}

std::optional<uint64_t> combine(uint8_t operation, uint64_t a, uint64_t b) {
  const auto signed_a = static_cast<int64_t>(a);
  const auto signed_b = static_cast<int64_t>(b);
  switch (operation) {
    case DW_OP_and:
      return a & b;
    case DW_OP_or:
      return a | b;
    case DW_OP_xor:
      return a ^ b;
    case DW_OP_plus:
      return a + b;
    case DW_OP_minus:
      return a - b;
    case DW_OP_mul:
      return a * b;
    case DW_OP_div:
      if (b == 0) return std::nullopt;
      return signed_b == -1 ? -a : static_cast<uint64_t>(signed_a / signed_b);
    case DW_OP_mod:
      return b == 0 ? std::nullopt : std::optional(a % b);
    case DW_OP_shl:
      return b < 64 ? a << b : 0;
    case DW_OP_shr:
      return b < 64 ? a >> b : 0;
    case DW_OP_shra:
      return signed_a >> (b < 64 ? b : 63);
    case DW_OP_eq:
      return a == b;
    case DW_OP_ne:
      return a != b;
    case DW_OP_lt:
      return signed_a < signed_b;
    case DW_OP_le:
      return signed_a <= signed_b;
    case DW_OP_gt:
      return signed_a > signed_b;
    case DW_OP_ge:
      return signed_a >= signed_b;
    default:
      return std::nullopt;
  }
}

class Machine {
 public:
  Machine(Bytes code, const FrameState& frame, const StackCopy& stack)
      : code_(code), reader_(code), frame_(frame), stack_(stack) {}

  Recovered run(std::optional<uint64_t> initial) {
    if (initial) push(*initial);
    for (int steps = 0; !reader_.at_end() && state_ == State::kKnown; ++steps) {
      if (steps == kMostSteps) stop(State::kInvalid);
      execute(reader_.u8());
    }
    if (!reader_.ok()) stop(State::kInvalid);
    const uint64_t result = pop();
    return {result, state_};
  }

 private:
  void stop(State why) {
    if (state_ == State::kKnown) state_ = why;
  }

  void push(uint64_t value) {
    if (size_ == values_.size()) return stop(State::kInvalid);
    values_[size_++] = value;
  }

  uint64_t peek(size_t depth) {
    if (depth < size_) return values_[size_ - 1 - depth];
    stop(State::kInvalid);
    return 0;
  }

  uint64_t pop() {
    const uint64_t value = peek(0);
    if (size_ > 0) --size_;
    return value;
  }

  uint64_t need(Recovered recovered) {
    stop(recovered.state);
    return recovered.value;
  }

  void push_register(uint64_t number) { push(need(frame_.get(number)) + reader_.sleb()); }

  void dereference(size_t size) {
    if (size > 8) return stop(State::kInvalid);
    push(need(stack_.read(pop(), size)));
  }

  void branch(bool taken) {
    const auto distance = reader_.read<int16_t>();
    if (taken && reader_.ok()) reader_ = ByteReader(code_, reader_.offset() + distance);
  }

  // Moves the top value beneath the next `depth` ones.
  void sink(size_t depth) {
    if (depth >= size_) return stop(State::kInvalid);
    for (size_t i = 1; i <= depth; ++i) std::swap(values_[size_ - i], values_[size_ - i - 1]);
  }

  void execute(uint8_t operation) {
    if (const auto constant = read_constant(operation, reader_)) return push(*constant);
    if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) {
      return push_register(operation - DW_OP_breg0);
    }
    switch (operation) {
      case DW_OP_nop:
        return;
      case DW_OP_bregx:
        return push_register(reader_.uleb());
      case DW_OP_deref:
        return dereference(8);
      case DW_OP_deref_size:
        return dereference(reader_.u8());
      case DW_OP_dup:
        return push(peek(0));
      case DW_OP_over:
        return push(peek(1));
      case DW_OP_pick:
        return push(peek(reader_.u8()));
      case DW_OP_drop:
        return static_cast<void>(pop());
      case DW_OP_swap:
        return sink(1);
      case DW_OP_rot:
        return sink(2);
      case DW_OP_neg:
        return push(-pop());
      case DW_OP_not:
        return push(~pop());
      case DW_OP_abs:
        return push(peek(0) >> 63 ? -pop() : pop());
      case DW_OP_plus_uconst:
        return push(pop() + reader_.uleb());
      case DW_OP_skip:
        return branch(true);
      case DW_OP_bra:
        return branch(pop() != 0);
      default:
        const uint64_t right = pop();
        const auto result = combine(operation, pop(), right);
        return result ? push(*result) : stop(State::kInvalid);
    }
  }

  Bytes code_;
  ByteReader reader_;
  const FrameState& frame_;
  const StackCopy& stack_;
  std::array<uint64_t, 32> values_{};
  size_t size_ = 0;
  State state_ = State::kKnown;
};

}  // namespace

Recovered evaluate_expression(Bytes expression, const FrameState& frame, const StackCopy& stack,
                              std::optional<uint64_t> initial) {
  return Machine(expression, frame, stack).run(initial);
}

}  // namespace framelens::binary
