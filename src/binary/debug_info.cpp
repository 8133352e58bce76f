#include "binary/debug_info.h"

#include <dwarf.h>

#include <algorithm>

namespace framelens::binary {
namespace {

std::unique_ptr<DwarfFile> open_supplement(const ElfImage& file, const SymbolSearch& search) {
  auto image = find_supplementary_file(file, search);
  return image ? std::make_unique<DwarfFile>(std::move(image)) : nullptr;
}

// `fallback` answers for dwz's shared units, which state no language.
bool is_cpp(DwarfUnit& unit, DwarfUnit& fallback) {
  Attribute language = unit.root().attribute(DW_AT_language);
  if (!language) language = fallback.root().attribute(DW_AT_language);
  switch (language.number) {
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case 0x2a:  // C++17 and C++20, which elfutils 0.188 has no names for.
    case 0x2b:
      return true;
    default:
      return false;
  }
}

}  // namespace

DebugInfo::DebugInfo(const std::shared_ptr<const ElfImage>& file, const SymbolTable& symbols,
                     const SymbolSearch& search)
    : symbols_(symbols), search_(search), file_(file, {}, open_supplement(*file, search)) {
  // .debug_aranges would not do, since Clang leaves its units out of it.
  std::vector<AddressRange> ranges;
  // Several units may claim an inline function. The linker kept the first one's code, and the
  // index prefers what is added last.
  for (size_t index = file_.units().size(); index-- > 0;) {
    DwarfUnit& unit = file_.units()[index];
    unit.peek_code_ranges(ranges);
    for (const AddressRange& range : ranges) unit_ranges_.add(range, &unit);
    if ((index + 1) % kUnitsBetweenReleases == 0) file->release_pages();
  }
  unit_ranges_.finish();
}

std::vector<SourceFrame> DebugInfo::resolve(uint64_t address) {
  std::vector<SourceFrame> frames;
  unit_ranges_.find(address, [&](const auto& entry) {
    frames = resolve_in(indexed(*entry.value), address);
    return !frames.empty();
  });
  return frames;
}

DebugInfo::Location DebugInfo::locate(uint64_t address) {
  Location location;
  unit_ranges_.find(address, [&](const auto& entry) {
    IndexedUnit& unit = indexed(*entry.value);
    location = {&unit, unit.functions.function_at(address)};
    return location.function || !unit.lines.find(address).empty();
  });
  return location;
}

DebugInfo::IndexedUnit& DebugInfo::indexed(DwarfUnit& unit) {
  if (const auto known = units_.find(&unit); known != units_.end()) return known->second;
  std::unique_ptr<DwarfFile> split_file;
  DwarfUnit* entries = open_split_unit(unit, split_file);
  if (!entries) entries = &unit;
  IndexedUnit fresh{std::move(split_file), entries, lines_of(unit), FunctionIndex(*entries)};
  return units_.emplace(&unit, std::move(fresh)).first->second;
}

DwarfUnit* DebugInfo::open_split_unit(DwarfUnit& skeleton,
                                      std::unique_ptr<DwarfFile>& split_file) const {
  const Die root = skeleton.root();
  std::string_view name = root.string(DW_AT_dwo_name);
  if (name.empty()) name = root.string(DW_AT_GNU_dwo_name);
  if (name.empty()) return nullptr;
  const std::string original = path_within(root.string(DW_AT_comp_dir), name);
  for (const std::string& path : split_file_candidates(file_.image(), original, search_)) {
    auto image = ElfImage::open(path);
    if (!image) continue;
    auto candidate = std::make_unique<DwarfFile>(*image, ".dwo");
    for (DwarfUnit& unit : candidate->units()) {
      if (!unit.may_hold_code() || unit.split_id() != skeleton.split_id()) continue;
      unit.attach_to_skeleton(skeleton);
      split_file = std::move(candidate);
      return &unit;
    }
  }
  return nullptr;
}

std::vector<SourceFrame> DebugInfo::resolve_in(IndexedUnit& unit, uint64_t address) {
  std::vector<SourceFrame> frames;
  const std::vector<Die> scopes = unit.functions.scopes_at(address);
  const auto position = position_in(scopes.empty() ? Die() : scopes.front(), unit, address);
  std::string file = position ? unit.lines.path(position->file) : "";
  uint32_t line = position ? position->line : 0;
  const SourceFrame line_only{.file = file, .line = line};
  for (const Die& scope : scopes) {
    const auto& [name, scope_file] = function_of(scope, unit);
    // An inlined function has no name if dwz's shared file is missing. Its caller stands for it.
    if (!name.function.empty() || scope.tag() == DW_TAG_subprogram) {
      frames.push_back({name.function, name.parameters, std::move(file), line, scope_file});
    }
    const Attribute call_file = scope.attribute(DW_AT_call_file);
    file = call_file ? unit.lines.path(call_file.number) : "";
    line = static_cast<uint32_t>(scope.attribute(DW_AT_call_line).number);
  }
  if (unit.split_file && !unit.split_file->image().unchanged()) frames.clear();
  if (frames.empty() && position) frames.push_back(line_only);
  return frames;
}

// Folded functions each have a line for the address. A function's own is the first that follows its
// declaration.
std::optional<LineTable::Position> DebugInfo::position_in(const Die& scope, IndexedUnit& unit,
                                                          uint64_t address) {
  const std::vector<LineTable::Position> positions = unit.lines.find(address);
  if (positions.empty()) return std::nullopt;
  if (std::ranges::equal(positions.begin() + 1, positions.end(), positions.begin(),
                         positions.end() - 1)) {
    return positions.front();
  }
  const std::string file = declared_file(scope, unit);
  const uint64_t first_line =
      holder_of(located_entry(scope), DW_AT_decl_line).attribute(DW_AT_decl_line).number;
  if (first_line == 0) return std::nullopt;
  std::optional<LineTable::Position> own;
  for (const LineTable::Position& position : positions) {
    if (position.line < first_line || (own && own->line <= position.line)) continue;
    if (unit.lines.path(position.file) == file) own = position;
  }
  return own;
}

const DebugInfo::Function& DebugInfo::function_of(const Die& scope, IndexedUnit& unit) {
  const auto [place, is_new] = functions_.try_emplace(declaration_of(scope).identity());
  Function& function = place->second;
  if (is_new) {
    const Die written = printer_.written_function(scope);
    function.name = make_name(written, unit);
    if (!holder_of(written, DW_AT_external)) function.scope_file = declared_file(written, unit);
  }
  return function;
}

FunctionName DebugInfo::make_name(const Die& scope, IndexedUnit& unit) {
  const std::string_view linkage_name = linkage_name_of(scope);
  if (is_mangled(linkage_name)) return demangle(linkage_name);
  const Die declaration = declaration_of(scope);
  const std::string_view name = declaration.string(DW_AT_name);
  if (name.empty()) return demangle(linkage_name);
  if (name.find("._omp_fn.") != std::string_view::npos) return demangle(name);
  if (!is_cpp(declaration.unit(), *unit.entries)) {
    const std::string_view alias = symbols_.public_name(name);
    const auto address = alias == name ? std::nullopt : unit.functions.address_of(declaration);
    return demangle(address && is_folded(unit, *address) ? name : alias);
  }

  // The symbol of an out-of-line copy is exact, unless the linker folded another function into it.
  const auto address = unit.functions.address_of(declaration);
  if (const auto symbol =
          address && !is_folded(unit, *address) ? symbols_.find(*address) : std::nullopt) {
    FunctionName from_symbol = demangle(symbol->name);
    if (from_symbol.function.find(name.substr(0, name.find('<'))) != std::string::npos) {
      return from_symbol;
    }
  }
  return printer_.name_of(declaration);
}

// Whether several units, or several functions of this one, claim the address.
bool DebugInfo::is_folded(IndexedUnit& unit, uint64_t address) const {
  int claims = 0;
  return unit_ranges_.find(address, [&](const auto& /*entry*/) { return ++claims > 1; }) ||
         unit.lines.find(address).size() > 1;
}

// The entry that says where a function is. For a lambda, GCC says so only on its class.
Die DebugInfo::located_entry(const Die& scope) {
  if (holder_of(scope, DW_AT_decl_file)) return scope;
  const Die declaration = declaration_of(scope);
  return declaration.attribute(DW_AT_artificial) ? printer_.parent_of(declaration) : Die();
}

std::string DebugInfo::declared_file(const Die& scope, IndexedUnit& unit) {
  const Die holder = holder_of(located_entry(scope), DW_AT_decl_file);
  if (!holder) return {};
  // Each unit numbers files its own way, and with LTO or dwz the entry is in another than the code.
  // A split unit uses its skeleton's numbers.
  const bool is_split = &holder.unit().file() == unit.split_file.get();
  LineTable& lines = is_split ? unit.lines : lines_of(holder.unit());
  return lines.path(holder.attribute(DW_AT_decl_file).number);
}

LineTable& DebugInfo::lines_of(DwarfUnit& unit) {
  return line_tables_.try_emplace(&unit, unit).first->second;
}

}  // namespace framelens::binary
