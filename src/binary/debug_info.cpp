#include "binary/debug_info.h"

#include <dwarf.h>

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

DebugInfo::IndexedUnit& DebugInfo::indexed(DwarfUnit& unit) {
  if (const auto known = units_.find(&unit); known != units_.end()) return known->second;
  std::unique_ptr<DwarfFile> split_file;
  DwarfUnit* entries = open_split_unit(unit, split_file);
  if (!entries) entries = &unit;
  IndexedUnit fresh{std::move(split_file), entries, LineTable(unit), FunctionIndex(*entries)};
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
  const auto position = unit.lines.find(address);
  std::string file = position ? unit.lines.path(position->file) : "";
  uint32_t line = position ? position->line : 0;
  const SourceFrame line_only{.file = file, .line = line};
  for (const Die& scope : unit.functions.scopes_at(address)) {
    const FunctionName& name = name_of(scope, unit);
    // An inlined function has no name if dwz's shared file is missing. Its caller stands for it.
    if (!name.function.empty() || scope.tag() == DW_TAG_subprogram) {
      frames.push_back({name.function, name.parameters, std::move(file), line});
    }
    const Attribute call_file = scope.attribute(DW_AT_call_file);
    file = call_file ? unit.lines.path(call_file.number) : "";
    line = static_cast<uint32_t>(scope.attribute(DW_AT_call_line).number);
  }
  if (unit.split_file && !unit.split_file->image().unchanged()) frames.clear();
  if (frames.empty() && position) frames.push_back(line_only);
  return frames;
}

const FunctionName& DebugInfo::name_of(const Die& scope, IndexedUnit& unit) {
  const Die declaration = declaration_of(scope);
  const auto [place, is_new] = names_.try_emplace(declaration.identity());
  if (is_new) place->second = make_name(scope, declaration, unit);
  return place->second;
}

FunctionName DebugInfo::make_name(const Die& scope, const Die& declaration, IndexedUnit& unit) {
  const std::string_view linkage_name = linkage_name_of(scope);
  if (is_mangled(linkage_name)) return demangle(linkage_name);
  const std::string_view name = declaration.string(DW_AT_name);
  if (name.empty()) return demangle(linkage_name);
  if (!is_cpp(declaration.unit(), *unit.entries)) return demangle(symbols_.public_name(name));

  // The symbol of an out-of-line copy is exact, unless the linker folded another function into it.
  const auto address = unit.functions.address_of(declaration);
  if (const auto symbol = address ? symbols_.find(*address) : std::nullopt) {
    FunctionName from_symbol = demangle(symbol->name);
    if (from_symbol.function.find(name.substr(0, name.find('<'))) != std::string::npos) {
      return from_symbol;
    }
  }
  return printer_.name_of(declaration);
}

}  // namespace framelens::binary
