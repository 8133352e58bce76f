#include "patch/instruction.h"

#include <Zydis/Decoder.h>

// Operands are read from the raw ModRM and SIB fields (Intel SDM volume 2, section 2.1), which is
// several times faster than having Zydis describe them.

namespace framelens::patch {
namespace {

using Flow = Instruction::Flow;
using Base = Instruction::Base;

constexpr unsigned kRsp = 4;
constexpr unsigned kRbp = 5;

ZydisDecoder make_decoder() {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
  return decoder;
}

// rax, rcx, rdx, rsi or rdi.
bool may_be_argument(unsigned number) { return number <= 2 || number == 6 || number == 7; }

// The bit that extends ModRM.rm or SIB.base. VEX and EVEX store it inverted.
unsigned base_extension(const ZydisDecodedInstruction& in) {
  if (in.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX) return in.raw.vex.B != 0 ? 0 : 8;
  if (in.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX) return in.raw.evex.B != 0 ? 0 : 8;
  return in.raw.rex.B << 3;
}

void read_flow(const ZydisDecodedInstruction& in, Instruction& out) {
  const bool is_direct = in.raw.imm[0].is_relative != 0;
  if (is_direct) out.target = out.end() + in.raw.imm[0].value.s;
  switch (in.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
      out.flow = is_direct ? Flow::kJump : Flow::kIndirectJump;
      return;
    case ZYDIS_MNEMONIC_CALL:
      out.flow = is_direct ? Flow::kCall : Flow::kIndirectCall;
      return;
    case ZYDIS_MNEMONIC_INT3:
      out.is_padding = true;
      [[fallthrough]];
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
      out.flow = Flow::kStop;
      return;
    case ZYDIS_MNEMONIC_NOP:
      out.is_padding = true;
      return;
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_CPUID:
      out.may_take_long = true;
      return;
    default:
      break;
  }
  const bool is_first_map = in.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT;
  // The string instructions.
  out.may_take_long =
      is_first_map && in.opcode >= 0xA4 && in.opcode <= 0xAF && in.mnemonic != ZYDIS_MNEMONIC_TEST;
  if (!is_direct) return;
  out.flow = in.opcode >> 4 == (is_first_map ? 7 : 8) ? Flow::kBranch : Flow::kShortBranch;
  out.condition = in.opcode & 15;
}

// Returns the number of the base register, if there is one.
std::optional<unsigned> read_memory_operand(const ZydisDecodedInstruction& in, Instruction& out) {
  const auto& raw = in.raw;
  out.displacement = raw.disp.value;
  out.displacement_offset = raw.disp.offset;
  const bool has_sib = raw.modrm.rm == kRsp;
  const unsigned low = has_sib ? raw.sib.base : raw.modrm.rm;
  if (raw.modrm.mod == 0 && low == kRbp) {
    out.base = has_sib ? Base::kAbsolute : Base::kRip;
    if (!has_sib) out.target = out.end() + out.displacement;
    return std::nullopt;
  }
  const unsigned number = low | base_extension(in);
  const bool has_index = has_sib && (raw.sib.index != kRsp || raw.rex.X != 0);
  out.uses_rsp = number == kRsp;
  out.base = Base::kOther;
  if (!has_index && number == kRsp) out.base = Base::kRsp;
  if (!has_index && number == kRbp) out.base = Base::kRbp;
  return number;
}

void read_operands(const ZydisDecodedInstruction& in, Instruction& out) {
  const auto& raw = in.raw;
  out.modrm_offset = raw.modrm.offset;
  const bool in_memory = raw.modrm.mod != 3;
  const std::optional<unsigned> other =
      in_memory ? read_memory_operand(in, out) : raw.modrm.rm | base_extension(in);
  if (in.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY) return;
  const unsigned first = raw.modrm.reg | raw.rex.R << 3;
  const bool is_move = in.mnemonic == ZYDIS_MNEMONIC_MOV;
  out.takes_address = in.mnemonic == ZYDIS_MNEMONIC_LEA;
  out.stores = is_move && in_memory && in.opcode != 0x8A && in.opcode != 0x8B;
  // "lock or $0, (%rsp)" is a fence.
  out.uses_a_word = in_memory && !out.takes_address && in.mnemonic != ZYDIS_MNEMONIC_OR &&
                    (raw.rex.W != 0 || in.mnemonic == ZYDIS_MNEMONIC_PUSH);
  if (raw.rex.W == 0) return;
  if (!in_memory && other == kRsp && (in.opcode == 0x81 || in.opcode == 0x83)) {
    if (in.mnemonic == ZYDIS_MNEMONIC_SUB) out.stack_growth = raw.imm[0].value.s;
    if (in.mnemonic == ZYDIS_MNEMONIC_ADD) out.stack_growth = -raw.imm[0].value.s;
  }
  if (out.takes_address && first == kRsp && out.base == Base::kRsp) {
    out.stack_growth = -out.displacement;
  }
  if (is_move && in.opcode == 0x8B)
    out.loads_rsp = first == kRsp && other && may_be_argument(*other);
  if (is_move && in.opcode == 0x89) {
    out.loads_rsp = !in_memory && other == kRsp && may_be_argument(first);
  }
}

// Calls and jumps are too many, and too varied in their distances, for the cache to help.
bool decode_leap(uint64_t word, uint64_t address, Instruction& out) {
  const auto first = static_cast<uint8_t>(word);
  const bool is_long_branch = (word & 0xF0FF) == 0x800F;
  const bool is_short = first >> 4 == 7 || first == 0xEB;
  if (!is_long_branch && !is_short && first != 0xE8 && first != 0xE9) return false;
  if (is_long_branch) word >>= 8;
  out.address = address;
  out.size = is_short ? 2 : is_long_branch ? 6 : 5;
  out.flow = first < 0x80 ? Flow::kBranch : Flow::kJump;
  if (first == 0xE8) out.flow = Flow::kCall;
  out.condition = out.flow == Flow::kBranch ? word & 15 : 0;
  out.target =
      out.end() + (is_short ? static_cast<int8_t>(word >> 8) : static_cast<int32_t>(word >> 8));
  return true;
}

}  // namespace

std::optional<Instruction> decode(binary::Bytes code, uint64_t address) {
  static const ZydisDecoder decoder = make_decoder();
  // Filled in place: copying it just after its bytes are stored would stall, a fifth of a scan.
  std::optional<Instruction> result;
  ZydisDecodedInstruction in;
  if (ZYAN_SUCCESS(
          ZydisDecoderDecodeInstruction(&decoder, nullptr, code.data(), code.size(), &in))) {
    static constexpr Instruction kBlank;
    Instruction& out = result.emplace(kBlank);
    out.address = address;
    out.size = in.length;
    read_flow(in, out);
    if ((in.attributes & ZYDIS_ATTRIB_HAS_MODRM) != 0 && !out.is_padding) read_operands(in, out);
    out.pops = in.mnemonic == ZYDIS_MNEMONIC_POP;
    if (out.pops) out.stack_growth = -8;
    if (in.mnemonic == ZYDIS_MNEMONIC_PUSH) out.stack_growth = 8;
  }
  return result;
}

const Instruction* CachingDecoder::decode(binary::Bytes code, uint64_t address) {
  const uint64_t word = binary::ByteReader(code).u64();
  const bool has_word = code.size() >= sizeof(word);
  if (has_word && decode_leap(word, address, leap_)) return &leap_;
  Slot& slot = slots_[static_cast<uint32_t>(word) * 0x9E3779B1U >> (32 - kIndexBits)];
  Instruction& known = slot.instruction;
  if (has_word && (word & slot.mask) == slot.bytes) {
    if (known.is_direct_jump() || known.flow == Flow::kCall || known.base == Base::kRip) {
      known.target += address - known.address;
    }
    known.address = address;
    return &known;
  }
  const std::optional<Instruction> decoded = patch::decode(code, address);
  if (!decoded) return nullptr;
  known = *decoded;
  slot.mask = has_word && known.size <= sizeof(word) ? ~uint64_t{0} >> (64 - 8 * known.size) : 0;
  slot.bytes = slot.mask != 0 ? word & slot.mask : 1;
  return &known;
}

}  // namespace framelens::patch
