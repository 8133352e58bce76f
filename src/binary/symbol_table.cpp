#include "binary/symbol_table.h"

#include <elf.h>

#include <algorithm>
#include <tuple>

#include "binary/demangle.h"

namespace framelens::binary {
namespace {

constexpr uint16_t kHiddenVersion = 0x8000;

struct Candidate {
  uint64_t start;
  uint64_t end;  // Of its section, if it is not sized.
  uint32_t name;
  uint32_t file;  // 0 unless it is local to one.
  bool sized;
  bool local;
  bool obsolete;  // Kept only for programs linked against an older version.
};

std::vector<Candidate> read_candidates(const std::vector<Section>& sections, const Section& table) {
  const auto version_section = std::ranges::find(sections, SHT_GNU_versym, &Section::type);
  const bool versioned = table.type == SHT_DYNSYM && version_section != sections.end();
  ByteReader versions(versioned ? version_section->bytes : Bytes());
  std::vector<Candidate> candidates;
  uint32_t file = 0;
  for (ByteReader reader(table.bytes); !reader.at_end();) {
    const auto symbol = reader.read<Elf64_Sym>();
    const bool obsolete = versions.u16() & kHiddenVersion;
    const unsigned type = ELF64_ST_TYPE(symbol.st_info);
    if (type == STT_FILE) file = symbol.st_name;
    if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) continue;
    if (symbol.st_name == 0 || symbol.st_shndx >= sections.size()) continue;
    const Section& section = sections[symbol.st_shndx];
    if (!(section.flags & SHF_EXECINSTR) || symbol.st_value - section.address >= section.size) {
      continue;
    }
    const bool sized = symbol.st_size != 0;
    const bool local = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL;
    // The linker makes hidden symbols local too.
    const bool is_static = local && ELF64_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
    candidates.push_back({symbol.st_value,
                          sized ? symbol.st_value + symbol.st_size : section.address + section.size,
                          symbol.st_name, is_static ? file : 0, sized, local, obsolete});
  }
  std::ranges::sort(candidates, {}, &Candidate::start);
  return candidates;
}

// Lower is better known.
auto obscurity(const Candidate& candidate, Bytes names) {
  const std::string_view name = string_at(names, candidate.name);
  const std::string_view base = base_symbol(name);
  const bool old_version = name.find('@') != name.npos && name.find("@@") == name.npos;
  return std::tuple(!candidate.sized, name.find_first_not_of('_'), candidate.local,
                    candidate.obsolete || old_version, base.size(), base);
}

// As __libc_malloc is of malloc. Any other alias is likelier to be a different function with the
// same code, which the compiler or the linker folded.
bool is_internal_name(std::string_view alias, std::string_view known) {
  if (!alias.starts_with('_') || is_mangled(alias)) return false;
  return alias.starts_with("__") || alias.starts_with("_IO_") || alias.ends_with(known);
}

// C++ mangles a static function with an "L" before the length of its name.
bool may_be_file_local(std::string_view symbol) {
  if (!is_mangled(symbol) || symbol.find("_GLOBAL__N") != symbol.npos) return true;
  const auto marks = [](char a, char b) { return a == 'L' && b >= '1' && b <= '9'; };
  return std::ranges::adjacent_find(symbol, marks) != symbol.end();
}

}  // namespace

SymbolTable::SymbolTable(const ElfImage& image, uint32_t type) {
  const std::vector<Section> sections = image.sections();
  const auto table = std::ranges::find(sections, type, &Section::type);
  if (table == sections.end() || table->link >= sections.size()) return;
  names_ = sections[table->link].bytes;
  const std::vector<Candidate> candidates = read_candidates(sections, *table);

  uint64_t covered_to = 0;
  for (auto first = candidates.begin(), last = first; first != candidates.end(); first = last) {
    last = std::find_if(first, candidates.end(),
                        [&](const Candidate& other) { return other.start != first->start; });
    const Candidate& best = *std::min_element(first, last, [&](const auto& a, const auto& b) {
      return obscurity(a, names_) < obscurity(b, names_);
    });
    uint64_t end = best.end;
    if (best.sized) {
      covered_to = std::max(covered_to, end);
    } else if (best.start < covered_to) {
      continue;  // A label within a function.
    } else if (last != candidates.end()) {
      end = std::min(end, last->start);
    }
    symbols_.add({best.start, end}, {best.name, best.file, best.sized});
    for (auto alias = first; alias != last; ++alias) {
      if (&*alias == &best) continue;
      aliases_.push_back({alias->name, alias->file, alias->sized});
      const std::string_view name = base_symbol(string_at(names_, alias->name));
      const std::string_view known = string_at(names_, best.name);
      if (is_internal_name(name, base_symbol(known))) public_names_.emplace(name, known);
    }
  }
  symbols_.finish();
}

std::optional<Symbol> SymbolTable::find(uint64_t address) const {
  const auto* entry = symbols_.find(address);
  if (!entry) return std::nullopt;
  return Symbol{string_at(names_, entry->value.name), entry->range.start, entry->value.sized,
                string_at(names_, entry->value.file)};
}

std::vector<AddressRange> SymbolTable::sized_ranges() const {
  std::vector<AddressRange> ranges;
  for (const auto& entry : symbols_.entries()) {
    if (entry.value.sized) ranges.push_back(entry.range);
  }
  return ranges;
}

std::string_view SymbolTable::scope_file(const Symbol& symbol) {
  // LTO's partitions are no source files.
  if (symbol.file.empty() || symbol.file == "<artificial>" || symbol.file == "ld-temp.o") return {};
  std::string_view base = base_symbol(symbol.name);
  if (is_mangled(base)) base = base.substr(0, base.find('.'));
  if (base == symbol.name) return symbol.file;
  if (files_by_name_.empty()) {
    const auto add = [&](const Entry& entry) {
      files_by_name_.emplace(string_at(names_, entry.name), string_at(names_, entry.file));
    };
    for (const auto& entry : symbols_.entries()) add(entry.value);
    for (const Entry& alias : aliases_) add(alias);
  }
  bool external = !may_be_file_local(base);
  for (auto [other, end] = files_by_name_.equal_range(base); other != end; ++other) {
    if (other->second == symbol.file) return symbol.file;
    external |= other->second.empty();
  }
  return external ? "" : symbol.file;
}

std::string_view SymbolTable::public_name(std::string_view name) const {
  const auto alias = public_names_.find(base_symbol(name));
  return alias == public_names_.end() ? name : alias->second;
}

}  // namespace framelens::binary
