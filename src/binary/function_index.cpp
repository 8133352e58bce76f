#include "binary/function_index.h"

#include <dwarf.h>

namespace framelens::binary {
namespace {

// Real chains have up to four links; the limit stops a corrupt cycle.
constexpr int kMostLinks = 16;

Die origin_of(const Die& function) {
  const Die origin = function.reference(DW_AT_abstract_origin);
  return origin ? origin : function.reference(DW_AT_specification);
}

}  // namespace

Die declaration_of(Die function) {
  for (int links = 0; links < kMostLinks; ++links) {
    const Die next = origin_of(function);
    if (!next) break;
    function = next;
  }
  return function;
}

Die holder_of(Die function, uint16_t attribute) {
  for (int links = 0; function && links < kMostLinks; ++links) {
    if (function.attribute(attribute)) return function;
    function = origin_of(function);
  }
  return {};
}

FunctionIndex::FunctionIndex(DwarfUnit& unit) : unit_(unit) {
  std::vector<AddressRange> ranges;
  // GCC puts the members of a local class within the enclosing function, so nothing is skipped.
  unit.root().for_each_descendant([&](const Die& die, size_t /*depth*/) {
    if (die.tag() != DW_TAG_subprogram) return;
    die.code_ranges(ranges);
    for (const AddressRange& range : ranges) functions_.add(range, die.offset());
  });
  functions_.finish();
}

FunctionIndex::InlineTree FunctionIndex::read_tree(const Die& function) {
  constexpr uint32_t kOtherFunction = ~uint32_t{0};
  InlineTree tree{{{function.offset(), 0}}};
  std::vector<uint32_t> scope_at_depth = {0};
  std::vector<AddressRange> ranges;
  function.for_each_descendant([&](const Die& die, size_t depth) {
    uint32_t scope = die.tag() == DW_TAG_subprogram ? kOtherFunction : scope_at_depth[depth - 1];
    if (die.tag() == DW_TAG_inlined_subroutine && scope != kOtherFunction) {
      tree.scopes.push_back({die.offset(), scope});
      scope = static_cast<uint32_t>(tree.scopes.size() - 1);
      die.code_ranges(ranges);
      for (const AddressRange& range : ranges) tree.ranges.add(range, scope);
    }
    if (depth == scope_at_depth.size()) scope_at_depth.emplace_back();
    scope_at_depth[depth] = scope;
  });
  tree.ranges.finish();
  return tree;
}

Die FunctionIndex::function_at(uint64_t address) const {
  const auto* function = functions_.find(address);
  return function ? unit_.die_at(function->value) : Die();
}

std::vector<Die> FunctionIndex::scopes_at(uint64_t address) {
  const auto* function = functions_.find(address);
  if (!function) return {};
  const auto [place, is_new] = trees_.try_emplace(function->value);
  InlineTree& tree = place->second;
  if (is_new) tree = read_tree(unit_.die_at(function->value));

  uint32_t innermost = 0;
  tree.ranges.find(address, [&](const auto& entry) {
    innermost = std::max(innermost, entry.value);
    return false;
  });
  std::vector<Die> scopes;
  for (uint32_t scope = innermost;; scope = tree.scopes[scope].parent) {
    scopes.push_back(unit_.die_at(tree.scopes[scope].offset));
    if (scope == 0) return scopes;
  }
}

std::optional<uint64_t> FunctionIndex::address_of(const Die& declaration) {
  if (!addresses_) {
    addresses_.emplace();
    for (const auto& entry : functions_.entries()) {
      addresses_->emplace(declaration_of(unit_.die_at(entry.value)).identity(), entry.range.start);
    }
  }
  const auto found = addresses_->find(declaration.identity());
  return found == addresses_->end() ? std::nullopt : std::optional(found->second);
}

}  // namespace framelens::binary
