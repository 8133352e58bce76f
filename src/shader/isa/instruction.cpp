// Takes a line in LLVM's syntax apart.
#include "base/text.h"
#include "shader/isa/mnemonic.h"
#include "shader/isa/operand_roles.h"

namespace framelens::shader {
namespace {

constexpr int kScalarRegisters = 106;

// LLVM puts remarks on odd encodings between the operands.
std::string without_comments(std::string_view text) {
  std::string rest(text);
  for (size_t start = rest.find("/*"); start != std::string::npos; start = rest.find("/*", start)) {
    const size_t end = rest.find("*/", start);
    rest.erase(start, end == std::string::npos ? end : end + 2 - start);
  }
  return rest;
}

// Up to the first comma or space outside brackets.
std::string_view first_token(std::string_view text) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '[' || text[i] == '(') ++depth;
    if (text[i] == ']' || text[i] == ')') --depth;
    if (depth <= 0 && (text[i] == ',' || text[i] == ' ')) return text.substr(0, i);
  }
  return text;
}

// "v3" for "-|v3|" or "sext(v3)".
std::string_view without_modifiers(std::string_view text) {
  while (text.size() > 2) {
    if (text.starts_with('-')) {
      text.remove_prefix(1);
    } else if (text.starts_with('|')) {
      text = text.substr(1, text.size() - 2);
    } else if (text.ends_with(')') && starts_with_any(text, {"sext(", "neg(", "abs("})) {
      text = text.substr(text.find('(') + 1);
      text.remove_suffix(1);
    } else {
      break;
    }
  }
  return text;
}

void read_numbered_register(std::string_view name, Operand& operand) {
  const bool is_vector = name[0] == 'v';
  std::string_view range = name.substr(1);
  if (range.ends_with(".l") || range.ends_with(".h")) {
    operand.halves = range.back() == 'l' ? Halves::kLow : Halves::kHigh;
    range.remove_suffix(2);
  }
  if (range.starts_with('[') && range.ends_with(']')) range = range.substr(1, range.size() - 2);
  const size_t colon = range.find(':');
  const auto first = parse_number<int>(range.substr(0, colon));
  const auto last =
      colon == std::string_view::npos ? first : parse_number<int>(range.substr(colon + 1));
  const int limit = is_vector ? kAddressableVgprs : kScalarRegisters;
  if (!first || !last || *first < 0 || *last < *first || *first >= limit) return;
  operand.file = is_vector ? RegisterFile::kVector : RegisterFile::kScalar;
  operand.first = *first;
  operand.count = std::min(*last, limit - 1) - *first + 1;
}

Operand operand_of(std::string_view text) {
  Operand operand{.text = std::string(text)};
  const std::string_view name = without_modifiers(text);
  const std::string_view pair = name.substr(0, name.find('_'));
  if (pair == "vcc" || pair == "exec") {
    operand.file = pair == "vcc" ? RegisterFile::kVcc : RegisterFile::kExec;
    operand.first = name.ends_with("_hi") ? 1 : 0;
    operand.count = name == pair ? 2 : 1;
  } else if (name.starts_with('v') || name.starts_with('s')) {
    read_numbered_register(name, operand);
  }
  return operand;
}

// Such as "vmcnt(0)", "offset:16" or "glc", where it stands in place of the first operand.
bool is_modifier(std::string_view token) {
  return has(token, "cnt(") || token == "gds" ||
         has(token.substr(0, token.find_first_of("[(")), ":");
}

void read_operands(std::string_view text, Instruction& instruction) {
  bool target_comes_first = instruction.kind == InstructionKind::kExport;
  instruction.operands.reserve(4);
  while (!text.empty()) {
    const std::string_view token = first_token(text);
    if (is_modifier(token)) break;
    if (token.starts_with('[') && token.ends_with(']')) {
      for (const std::string_view item : split(token.substr(1, token.size() - 2), ',')) {
        instruction.operands.push_back(operand_of(trimmed(item)));
      }
    } else {
      instruction.operands.push_back(operand_of(token));
    }
    text = trimmed(text.substr(token.size()));
    if (text.starts_with(',')) {
      text = trimmed(text.substr(1));
    } else if (!target_comes_first) {
      break;
    }
    target_comes_first = false;
  }
  instruction.modifiers = text;
}

Instruction parse_one(std::string_view text, Generation generation, int wave_size) {
  const std::string_view mnemonic = text.substr(0, text.find_first_of(" \t"));
  Instruction instruction{.mnemonic = std::string(mnemonic), .kind = kind_of(mnemonic)};
  read_operands(trimmed(text.substr(mnemonic.size())), instruction);
  assign_roles(instruction, generation, wave_size);
  return instruction;
}

}  // namespace

Instruction parse_instruction(std::string_view text, Generation generation, int wave_size) {
  const std::string plain = without_comments(text);
  const std::string_view line = trimmed(plain);
  const size_t divide = line.find("::");
  Instruction instruction = parse_one(trimmed(line.substr(0, divide)), generation, wave_size);
  if (divide != std::string_view::npos) {
    Instruction second = parse_one(trimmed(line.substr(divide + 2)), generation, wave_size);
    for (Operand& operand : second.operands) instruction.operands.push_back(std::move(operand));
    std::ranges::stable_partition(instruction.operands,
                                  [](const Operand& operand) { return !operand.text.empty(); });
  }
  instruction.text = trimmed(text);
  return instruction;
}

}  // namespace framelens::shader
