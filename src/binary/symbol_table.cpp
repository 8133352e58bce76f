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
  bool sized;
  bool local;
  bool obsolete;  // Kept only for programs linked against an older version.
};

std::vector<Candidate> read_candidates(const std::vector<Section>& sections, const Section& table) {
  const auto version_section = std::ranges::find(sections, SHT_GNU_versym, &Section::type);
  const bool versioned = table.type == SHT_DYNSYM && version_section != sections.end();
  ByteReader versions(versioned ? version_section->bytes : Bytes());
  std::vector<Candidate> candidates;
  for (ByteReader reader(table.bytes); !reader.at_end();) {
    const auto symbol = reader.read<Elf64_Sym>();
    const bool obsolete = versions.u16() & kHiddenVersion;
    const unsigned type = ELF64_ST_TYPE(symbol.st_info);
    if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) continue;
    if (symbol.st_name == 0 || symbol.st_shndx >= sections.size()) continue;
    const Section& section = sections[symbol.st_shndx];
    if (!(section.flags & SHF_EXECINSTR) || symbol.st_value - section.address >= section.size) {
      continue;
    }
    const bool sized = symbol.st_size != 0;
    candidates.push_back(
        {symbol.st_value, sized ? symbol.st_value + symbol.st_size : section.address + section.size,
         symbol.st_name, sized, ELF64_ST_BIND(symbol.st_info) == STB_LOCAL, obsolete});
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
    symbols_.add({best.start, end}, {best.name, best.sized});
    for (auto alias = first; alias != last; ++alias) {
      if (&*alias == &best) continue;
      // Any other alias is likelier to be a different function that the linker folded.
      const std::string_view name = string_at(names_, alias->name);
      if (name.starts_with('_') && !is_mangled(name)) {
        public_names_.emplace(base_symbol(name), string_at(names_, best.name));
      }
    }
  }
  symbols_.finish();
}

std::optional<Symbol> SymbolTable::find(uint64_t address) const {
  const auto* entry = symbols_.find(address);
  if (!entry) return std::nullopt;
  return Symbol{string_at(names_, entry->value.name), entry->range.start, entry->value.sized};
}

std::string_view SymbolTable::public_name(std::string_view name) const {
  const auto alias = public_names_.find(base_symbol(name));
  return alias == public_names_.end() ? name : alias->second;
}

}  // namespace framelens::binary
