#include "record/hooks/function_catalog.h"

#include <algorithm>

#include "base/text.h"
#include "capture/rows.h"
#include "wire/hooks.h"

namespace framelens::record {
namespace {

// A clone is called instead of its original, so their calls add up. A part is called by it.
std::string without_clone_suffixes(std::string_view symbol) {
  std::vector<std::string> kept;
  bool follows_suffix = false;
  for (const std::string_view word : split(symbol, '.')) {
    const bool is_its_number = follows_suffix && parse_number<uint64_t>(word);
    follows_suffix =
        !kept.empty() && (word == "isra" || word == "constprop" || word == "specialized");
    if (!follows_suffix && !is_its_number) kept.emplace_back(word);
  }
  return join(kept, ".");
}

}  // namespace

FunctionCatalog::FunctionCatalog(capture::Batch& batch)
    : batch_(batch), known_(wire::hooks::kFirstFunctionId) {
  known_[wire::hooks::kSwapContextId] = {
      .is_valid = true, .is_hidden = true, .switches_stacks = true};
}

void FunctionCatalog::add(std::shared_ptr<const HookedModule> module) {
  const std::lock_guard lock(mutex_);
  modules_.push_back(std::move(module));
}

const HookedModule* FunctionCatalog::module_of(uint32_t id) {
  const std::lock_guard lock(mutex_);
  const auto after =
      std::ranges::upper_bound(modules_, id, {}, [](const auto& each) { return each->first_id; });
  if (after == modules_.begin()) return nullptr;
  const HookedModule* module = after[-1].get();
  return id - module->first_id < module->functions.size() ? module : nullptr;
}

const FunctionCatalog::Known& FunctionCatalog::learn(uint32_t id) {
  const HookedModule* module = module_of(id);
  if (module == nullptr) return known_[0];
  known_.resize(std::max(known_.size(), module->first_id + module->functions.size()));
  const size_t index = id - module->first_id;
  const HookedModule::Choice& choice = module->choices[index];
  return known_[id] = {.is_valid = true,
                       .is_root = choice.is_root && !choice.is_hidden,
                       .is_hidden = choice.is_hidden,
                       .switches_stacks = module->functions[index].switches_stacks};
}

uint32_t FunctionCatalog::write(uint32_t id) {
  const HookedModule& module = *module_of(id);
  const size_t index = id - module.first_id;
  const patch::Function& function = module.functions[index];
  const capture::Timing timing = module.choices[index].timing;
  const std::string symbol = without_clone_suffixes(function.symbol);
  const bool is_original = symbol == function.symbol;
  Namesake& namesake = by_symbol_[fmt::format(
      "{} {} {}\n{}", module.row_id, static_cast<int>(timing), symbol, function.scope_file)];
  if (namesake.function == 0 || (is_original && namesake.has_original)) {
    namesake = {++written_, false};
    const binary::FunctionName name = module.name_of(index);
    batch_.add(capture::HookFunctionRow{written_, module.row_id, function.start, name.function,
                                        name.parameters, function.scope_file, symbol, timing});
  }
  namesake.has_original |= is_original;
  called_[&module].push_back({namesake.function, function.start});
  return known_[id].function = namesake.function;
}

}  // namespace framelens::record
