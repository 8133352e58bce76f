// Functions, inlined calls and lines from the DWARF of one module.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "binary/debug_files.h"
#include "binary/declaration_printer.h"
#include "binary/dwarf_file.h"
#include "binary/function_index.h"
#include "binary/line_table.h"
#include "binary/source_frame.h"
#include "binary/symbol_table.h"

namespace framelens::binary {

// Opening reads only the first entry of each unit. A unit is indexed when an address falls in it.
// For one thread.
class DebugInfo {
 public:
  struct IndexedUnit {
    std::unique_ptr<DwarfFile> split_file;
    DwarfUnit* entries;  // In the split file, if there is one.
    LineTable& lines;
    FunctionIndex functions;
  };
  struct Function {
    FunctionName name;
    std::string scope_file;
  };
  struct Location {
    IndexedUnit* unit = nullptr;  // Null if none covers the address.
    Die function;                 // The DW_TAG_subprogram. Null if the unit has none there.
  };

  // `symbols` and `search` must outlive this.
  DebugInfo(const std::shared_ptr<const ElfImage>& file, const SymbolTable& symbols,
            const SymbolSearch& search);

  bool empty() const { return unit_ranges_.entries().empty(); }

  // Innermost first. The last frame's function is empty where DWARF has only a line.
  std::vector<SourceFrame> resolve(uint64_t address);

  // The function that resolve() ends with.
  Location locate(uint64_t address);
  // Names a function, or an inlined copy of one, whose code is in `unit`. Lives as long as this.
  const Function& function_of(const Die& scope, IndexedUnit& unit);

 private:
  IndexedUnit& indexed(DwarfUnit& unit);
  DwarfUnit* open_split_unit(DwarfUnit& skeleton, std::unique_ptr<DwarfFile>& split_file) const;
  std::vector<SourceFrame> resolve_in(IndexedUnit& unit, uint64_t address);
  std::optional<LineTable::Position> position_in(const Die& scope, IndexedUnit& unit,
                                                 uint64_t address);
  FunctionName make_name(const Die& scope, IndexedUnit& unit);
  bool is_folded(IndexedUnit& unit, uint64_t address) const;
  Die located_entry(const Die& scope);
  std::string declared_file(const Die& scope, IndexedUnit& unit);
  LineTable& lines_of(DwarfUnit& unit);

  const SymbolTable& symbols_;
  const SymbolSearch& search_;
  DwarfFile file_;
  RangeIndex<DwarfUnit*> unit_ranges_;
  std::unordered_map<const DwarfUnit*, LineTable> line_tables_;
  std::unordered_map<const DwarfUnit*, IndexedUnit> units_;
  // By declaration, which is what gives all copies of a function one name.
  std::unordered_map<const void*, Function> functions_;
  DeclarationPrinter printer_;
};

}  // namespace framelens::binary
