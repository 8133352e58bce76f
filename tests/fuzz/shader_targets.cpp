// SPIR-V and AMD machine code. The first byte holds the options.

#include <cstring>

#include "shader/counters/counters.h"
#include "shader/front/module.h"
#include "shader/isa/liveness.h"
#include "shader/isa/usage.h"
#include "targets.h"

namespace framelens::fuzz {

void spirv_target(std::string_view bytes) {
  if (bytes.size() < 4) return;
  const auto options = static_cast<uint8_t>(bytes[0]);
  const auto has = [&](int bit) { return (options >> bit & 1) != 0; };
  const auto rewritten =
      shader::counters::rewrite(bytes.substr(4),  // libFuzzer does better with aligned words.
                                {.stage = static_cast<shader::Stage>(options & 7),
                                 .abilities = {has(3), has(4), has(5)},
                                 .pixel = {has(6), has(7)}});
  if (!rewritten) return;
  const std::vector<uint32_t>& words = rewritten->words;
  require(std::max(rewritten->address_low_word, rewritten->address_high_word) < words.size(),
          "the counters' address lies outside the module");
  require(static_cast<bool>(shader::SpirvModule::parse(
              {reinterpret_cast<const char*>(words.data()), words.size() * 4})),
          "the rewritten module cannot be parsed");
}

void isa_target(std::string_view bytes) {
  using shader::Generation;
  if (bytes.size() < 8) return;
  const auto options = static_cast<uint8_t>(bytes[0]);
  const auto generation = static_cast<Generation>(options % 16 % 10);
  bytes.remove_prefix(4);
  std::vector<uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), words.size() * 4);
  const auto program = generation <= Generation::kGfx7
                           ? decode_program(words, generation)
                           : parse_listing(bytes, generation, options < 128 ? 64 : 32);
  if (!program) return;
  const shader::ControlFlow flow = control_flow_of(*program);
  const shader::Liveness liveness = liveness_of(*program, flow);
  require(liveness.at.size() == program->instructions.size(), "an instruction has no liveness");
  (void)format_isa(*program);
  (void)format_dot(*program, flow, "fuzz");
  (void)format_liveness(*program, liveness);
  (void)usage_of(*program, options & 64);
}

}  // namespace framelens::fuzz
