#include "binary/call_frame_row.h"

#include <dwarf.h>

#include <algorithm>
#include <vector>

#include "binary/dwarf_expression.h"

namespace framelens::binary {
namespace {

using Kind = RegisterRule::Kind;
using State = Recovered::State;

constexpr size_t kMostRememberedRows = 64;
constexpr uint32_t kCalleeSaved = 1U << kRbx | 1U << kRbp | 0xfU << 12;

uint8_t register_number(uint64_t number) {
  return static_cast<uint8_t>(std::min<uint64_t>(number, kRegisterCount));
}

class RowBuilder {
 public:
  RowBuilder(const FrameDescription& description, uint64_t address)
      : description_(description), address_(address), location_(description.code.start) {}

  std::optional<CallFrameRow> build() {
    if (description_.return_column >= kRegisterCount) return std::nullopt;
    if (!run(description_.initial_instructions)) return std::nullopt;
    initial_ = row_.registers;
    if (!run(description_.instructions)) return std::nullopt;
    row_.registers[kRip] = row_.registers[description_.return_column];
    row_.signal_frame = description_.signal_frame;
    return row_;
  }

 private:
  bool run(Bytes instructions) {
    ByteReader reader(instructions);
    while (!reader.at_end() && location_ <= address_) {
      const uint8_t operation = reader.u8();
      const uint8_t operand = operation & 0x3f;
      switch (operation & 0xc0) {
        case DW_CFA_advance_loc:
          advance(operand);
          break;
        case DW_CFA_offset:
          set(operand, scaled(Kind::kAtOffset, reader.uleb()));
          break;
        case DW_CFA_restore:
          restore(operand);
          break;
        default:
          execute(operation, reader);
      }
    }
    return reader.ok();
  }

  void advance(uint64_t delta) { location_ += delta * description_.code_alignment; }

  RegisterRule scaled(Kind kind, uint64_t factor) const {
    return {.kind = kind, .offset = factor * description_.data_alignment};
  }

  // Vector registers never lead to a caller, so their rules are dropped.
  void set(uint64_t number, const RegisterRule& rule) {
    if (number < kRegisterCount) row_.registers[number] = rule;
  }

  void restore(uint64_t number) {
    if (number < kRegisterCount) row_.registers[number] = initial_[number];
  }

  void set_cfa_register(uint64_t number) {
    row_.cfa.kind = Kind::kInRegister;
    row_.cfa.number = register_number(number);
  }

  void execute(uint8_t operation, ByteReader& reader) {
    switch (operation) {
      case DW_CFA_nop:
        return;
      case DW_CFA_GNU_args_size:
        reader.uleb();
        return;
      case DW_CFA_advance_loc1:
        return advance(reader.u8());
      case DW_CFA_advance_loc2:
        return advance(reader.u16());
      case DW_CFA_advance_loc4:
        return advance(reader.u32());
      case DW_CFA_set_loc:
        if (description_.pointer_encoding != DW_EH_PE_absptr) return reader.fail();
        location_ = reader.u64();
        return;
      case DW_CFA_remember_state:
        if (remembered_.size() == kMostRememberedRows) return reader.fail();
        return remembered_.push_back(row_);
      case DW_CFA_restore_state:
        if (remembered_.empty()) return reader.fail();
        row_ = remembered_.back();
        return remembered_.pop_back();
      case DW_CFA_def_cfa:
        set_cfa_register(reader.uleb());
        [[fallthrough]];
      case DW_CFA_def_cfa_offset:
        row_.cfa.offset = reader.uleb();
        return;
      case DW_CFA_def_cfa_sf:
        set_cfa_register(reader.uleb());
        [[fallthrough]];
      case DW_CFA_def_cfa_offset_sf:
        row_.cfa.offset = reader.sleb() * description_.data_alignment;
        return;
      case DW_CFA_def_cfa_register:
        return set_cfa_register(reader.uleb());
      case DW_CFA_def_cfa_expression:
        row_.cfa.kind = Kind::kIsExpression;
        row_.cfa.expression = reader.bytes(reader.uleb());
        return;
      case DW_CFA_restore_extended:
        return restore(reader.uleb());
      default:
        const uint64_t number = reader.uleb();
        set(number, read_rule(operation, reader));
    }
  }

  RegisterRule read_rule(uint8_t operation, ByteReader& reader) const {
    switch (operation) {
      case DW_CFA_undefined:
        return {Kind::kUndefined};
      case DW_CFA_same_value:
        return {Kind::kSame};
      case DW_CFA_register:
        return {Kind::kInRegister, register_number(reader.uleb())};
      case DW_CFA_offset_extended:
        return scaled(Kind::kAtOffset, reader.uleb());
      case DW_CFA_offset_extended_sf:
        return scaled(Kind::kAtOffset, reader.sleb());
      case DW_CFA_GNU_negative_offset_extended:
        return scaled(Kind::kAtOffset, -reader.uleb());
      case DW_CFA_val_offset:
        return scaled(Kind::kIsOffset, reader.uleb());
      case DW_CFA_val_offset_sf:
        return scaled(Kind::kIsOffset, reader.sleb());
      case DW_CFA_expression:
        return {.kind = Kind::kAtExpression, .expression = reader.bytes(reader.uleb())};
      case DW_CFA_val_expression:
        return {.kind = Kind::kIsExpression, .expression = reader.bytes(reader.uleb())};
      default:
        reader.fail();
        return {};
    }
  }

  const FrameDescription& description_;
  uint64_t address_;
  uint64_t location_;
  CallFrameRow row_;
  std::array<RegisterRule, kRegisterCount> initial_;
  std::vector<CallFrameRow> remembered_;
};

Recovered register_plus_offset(const RegisterRule& rule, const FrameState& frame) {
  const Recovered base = frame.get(rule.number);
  return {base.value + rule.offset, base.state};
}

Recovered recover(unsigned number, const RegisterRule& rule, uint64_t cfa, const FrameState& frame,
                  const StackCopy& stack) {
  const auto saved_at = [&](uint64_t slot) {
    return number != kRip && stack.was_popped(slot) ? frame.get(number) : stack.read(slot);
  };
  switch (rule.kind) {
    case Kind::kUnspecified:
      if (number == kRsp) return {cfa};
      return kCalleeSaved >> number & 1 ? frame.get(number) : Recovered{0, State::kInvalid};
    case Kind::kUndefined:
      break;
    case Kind::kSame:
      return frame.get(number);
    case Kind::kAtOffset:
      return saved_at(cfa + rule.offset);
    case Kind::kIsOffset:
      return {cfa + rule.offset};
    case Kind::kInRegister:
      return register_plus_offset(rule, frame);
    case Kind::kIsExpression:
      return evaluate_expression(rule.expression, frame, stack, cfa);
    case Kind::kAtExpression:
      const Recovered slot = evaluate_expression(rule.expression, frame, stack, cfa);
      return slot ? saved_at(slot.value) : slot;
  }
  return {0, State::kInvalid};
}

}  // namespace

std::optional<CallFrameRow> row_at(const FrameDescription& description, uint64_t address) {
  return RowBuilder(description, address).build();
}

State apply_row(const CallFrameRow& row, const StackCopy& stack, FrameState& frame) {
  if (row.cfa.kind == Kind::kUnspecified) return State::kInvalid;
  const Recovered cfa = row.cfa.kind == Kind::kInRegister
                            ? register_plus_offset(row.cfa, frame)
                            : evaluate_expression(row.cfa.expression, frame, stack, std::nullopt);
  if (!cfa) return cfa.state;
  FrameState caller;
  for (unsigned number = 0; number < kRegisterCount; ++number) {
    const Recovered value = recover(number, row.registers[number], cfa.value, frame, stack);
    if (value) {
      caller.set(number, value.value);
    } else if (number == kRip || number == kRsp) {
      return value.state;
    }
  }
  frame = caller;
  return State::kKnown;
}

}  // namespace framelens::binary
