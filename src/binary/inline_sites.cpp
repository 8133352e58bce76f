#include "binary/inline_sites.h"

#include <dwarf.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "binary/debug_info.h"

namespace framelens::binary {
namespace {

using State = InlineContainer::State;
using Unit = DebugInfo::IndexedUnit;

// A DW_TAG_inlined_subroutine, or the container itself.
struct Instance {
  Die die;
  InlineSite call;
  uint32_t parent = 0;
  std::vector<uint32_t> children;  // Those that have code.
  std::vector<AddressRange> code;  // With theirs.
};

// The instances that describe one call.
struct Place {
  InlineSite site;
  std::vector<uint32_t> instances;
};

// Sorts the ranges and joins those that overlap or touch.
void unite(std::vector<AddressRange>& ranges) {
  std::ranges::sort(ranges, {}, &AddressRange::start);
  size_t kept = 0;
  for (const AddressRange& range : ranges) {
    if (kept > 0 && range.start <= ranges[kept - 1].end) {
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
}

// The code of `die` that lies within `bounds`, which are united.
std::vector<AddressRange> code_within(const Die& die, std::span<const AddressRange> bounds) {
  std::vector<AddressRange> ranges;
  die.code_ranges(ranges);
  unite(ranges);
  std::vector<AddressRange> inside;
  for (const AddressRange& range : ranges) {
    auto bound = std::ranges::upper_bound(bounds, range.start, {}, &AddressRange::end);
    for (; bound != bounds.end() && bound->start < range.end; ++bound) {
      inside.push_back({std::max(range.start, bound->start), std::min(range.end, bound->end)});
    }
  }
  return inside;
}

// GCC splits "f.part.0" off a function and may then inline it back. It describes that as a call of
// the function by itself, written where the function is declared.
bool is_rejoined_part(const Die& die, const Die& caller) {
  const auto same = [&](uint16_t call, uint16_t declared) {
    return die.attribute(call).number == holder_of(die, declared).attribute(declared).number;
  };
  return declaration_of(die).identity() == declaration_of(caller).identity() &&
         same(DW_AT_call_line, DW_AT_decl_line) && same(DW_AT_call_column, DW_AT_decl_column);
}

// Clang's -gline-tables-only describes only the functions that something was inlined into.
bool omits_plain_functions(DwarfUnit& unit) {
  const Die root = unit.root();
  return root.string(DW_AT_producer).find("clang") != std::string_view::npos &&
         !root.attribute(DW_AT_dwo_name) && !root.attribute(DW_AT_GNU_dwo_name);
}

// Groups the instances that lie directly in the given ones by call, in the order of their lines.
std::vector<Place> places_within(const std::vector<Instance>& instances,
                                 const std::vector<uint32_t>& parents) {
  std::vector<uint32_t> children;
  for (const uint32_t parent : parents) {
    const std::vector<uint32_t>& own = instances[parent].children;
    children.insert(children.end(), own.begin(), own.end());
  }
  // A line or column of 0 wraps around, and so sorts after the known ones.
  std::ranges::sort(children, {}, [&](uint32_t child) {
    const InlineSite& call = instances[child].call;
    return std::tuple(call.line - 1, call.column - 1, call.file, call.function);
  });
  std::vector<Place> places;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t>, size_t> known;
  for (const uint32_t child : children) {
    const InlineSite& call = instances[child].call;
    const uint32_t file = call.line == 0 ? 0 : call.file;
    const auto [place, is_new] =
        known.try_emplace({call.function, file, call.line, call.column}, places.size());
    if (is_new) {
      // Clang gives code that several calls share no column, or no line. It is no further place.
      known.try_emplace({call.function, file, call.line, 0}, places.size());
      known.try_emplace({call.function, 0, 0, 0}, places.size());
      places.push_back({call});
    }
    places[place->second].instances.push_back(child);
  }
  return places;
}

std::vector<InlineSite> sites_of(const std::vector<Instance>& instances) {
  std::vector<InlineSite> sites;
  std::vector<Place> pending = places_within(instances, {0});
  std::ranges::reverse(pending);
  while (!pending.empty()) {
    Place place = std::move(pending.back());
    pending.pop_back();
    std::vector<AddressRange> code;
    for (const uint32_t instance : place.instances) {
      code.insert(code.end(), instances[instance].code.begin(), instances[instance].code.end());
    }
    unite(code);
    for (const AddressRange& range : code) place.site.code_bytes += range.end - range.start;
    place.site.copies = static_cast<uint32_t>(place.instances.size());

    std::vector<Place> nested = places_within(instances, place.instances);
    std::ranges::reverse(nested);
    for (Place& inner : nested) {
      inner.site.depth = place.site.depth + 1;
      inner.site.parent = static_cast<uint32_t>(sites.size());
      pending.push_back(std::move(inner));
    }
    sites.push_back(place.site);
  }
  sites.shrink_to_fit();
  return sites;
}

// Drops the instances that have no code, and gives the others that of their children.
void link_instances(std::vector<Instance>& instances) {
  for (auto index = static_cast<uint32_t>(instances.size()); --index > 0;) {
    Instance& instance = instances[index];
    if (instance.code.empty()) continue;
    unite(instance.code);
    Instance& parent = instances[instance.parent];
    parent.children.push_back(index);
    parent.code.insert(parent.code.end(), instance.code.begin(), instance.code.end());
  }
}

class SiteFinder {
 public:
  SiteFinder(DebugInfo& debug_info, InlineSites& found) : debug_info_(debug_info), found_(found) {}

  InlineContainer container_at(uint64_t address) {
    const auto [unit, function] = debug_info_.locate(address);
    if (!unit) return {State::kNoDebugInfo, address};
    InlineContainer container = read_container(function, *unit, address);
    const bool stale = unit->split_file && !unit->split_file->image().unchanged();
    return stale ? InlineContainer{State::kLinesOnly, address} : std::move(container);
  }

 private:
  InlineContainer read_container(const Die& function, Unit& unit, uint64_t address) {
    // An assembler names the functions that it is given, and knows nothing of their insides.
    if (unit.entries->root().attribute(DW_AT_language).number == DW_LANG_Mips_Assembler) {
      return {State::kLinesOnly, address};
    }
    std::vector<AddressRange> code;
    function.code_ranges(code);
    if (code.empty()) {
      return {omits_plain_functions(*unit.entries) ? State::kKnown : State::kLinesOnly, address};
    }
    // Both compilers list first the part that is entered, wherever the linker puts the others.
    InlineContainer container{State::kKnown, code.front().start};
    if (!code.front().contains(address) || !seen_.insert(function.identity()).second) {
      container.state = State::kPart;
      return container;
    }
    unite(code);
    std::vector<Instance> instances = read_instances(function, unit, code, container.unnamed_sites);
    link_instances(instances);
    container.sites = sites_of(instances);
    return container;
  }

  // The container first, and parents before their children.
  std::vector<Instance> read_instances(const Die& function, Unit& unit,
                                       std::span<const AddressRange> bounds, uint32_t& unnamed) {
    constexpr uint32_t kOtherFunction = ~uint32_t{0};
    std::vector<Instance> instances = {{function}};
    // Gives the instance that the entry's children lie in.
    const auto add = [&](const Die& die, uint32_t parent) {
      std::vector<AddressRange> code = code_within(die, bounds);
      const DebugInfo::Function& callee = debug_info_.function_of(die, unit);
      if (callee.name.function.empty()) {
        unnamed += !code.empty();
        return parent;
      }
      if (is_rejoined_part(die, instances[parent].die)) {
        instances[parent].code.insert(instances[parent].code.end(), code.begin(), code.end());
        return parent;
      }
      instances.push_back({die, call_of(die, callee, unit), parent, {}, std::move(code)});
      return static_cast<uint32_t>(instances.size() - 1);
    };
    std::vector<uint32_t> scope_at_depth = {0};
    function.for_each_descendant([&](const Die& die, size_t depth) {
      uint32_t scope = die.tag() == DW_TAG_subprogram ? kOtherFunction : scope_at_depth[depth - 1];
      if (die.tag() == DW_TAG_inlined_subroutine && scope != kOtherFunction)
        scope = add(die, scope);
      scope_at_depth.resize(depth);
      scope_at_depth.push_back(scope);
    });
    return instances;
  }

  InlineSite call_of(const Die& die, const DebugInfo::Function& callee, Unit& unit) {
    const Attribute file = die.attribute(DW_AT_call_file);
    return {.function = index_of(callee),
            .file = index_of(file ? unit.lines.path(file.number) : ""),
            .line = static_cast<uint32_t>(die.attribute(DW_AT_call_line).number),
            .column = static_cast<uint32_t>(die.attribute(DW_AT_call_column).number)};
  }

  // Each unit has its own declaration of a function from a header, so names decide.
  uint32_t index_of(const DebugInfo::Function& callee) {
    const auto& [name, scope_file] = callee;
    const auto [place, is_new] = functions_.try_emplace(
        {name.function, name.parameters, scope_file}, found_.functions.size());
    if (is_new) found_.functions.push_back({name.function, name.parameters, scope_file});
    return place->second;
  }

  uint32_t index_of(const std::string& file) {
    const auto [place, is_new] = files_.try_emplace(file, found_.files.size());
    if (is_new) found_.files.push_back(file);
    return place->second;
  }

  DebugInfo& debug_info_;
  InlineSites& found_;
  std::unordered_set<const void*> seen_;
  std::map<std::array<std::string_view, 3>, uint32_t> functions_;  // The text is debug_info_'s.
  std::unordered_map<std::string, uint32_t> files_;
};

}  // namespace

InlineSites find_inline_sites(DebugInfo& debug_info, std::span<const uint64_t> entries) {
  InlineSites found;
  SiteFinder finder(debug_info, found);
  found.containers.reserve(entries.size());
  for (const uint64_t address : entries) found.containers.push_back(finder.container_at(address));
  return found;
}

}  // namespace framelens::binary
