// Spells a C++ function's name from its declaration in DWARF, the way the demangler would.
// GCC records no mangled name for static functions, most lambdas and what is in an anonymous
// namespace, and once they are inlined everywhere they have no symbol either.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "binary/demangle.h"
#include "binary/dwarf_unit.h"

namespace framelens::binary {

// For one thread.
class DeclarationPrinter {
 public:
  FunctionName name_of(const Die& declaration);

  // The function that GCC cut an OpenMP region or a part of a coroutine from; otherwise `function`.
  Die written_function(Die function);

  // The enclosing class, namespace or function. Null at the top.
  Die parent_of(const Die& die);

 private:
  struct Scope {
    uint64_t offset;
    uint64_t last;  // The offset of its last descendant.
    size_t parent;
  };
  // DWARF has no links to parents.
  struct Outline {
    std::vector<Scope> scopes;  // In the unit's order, starting with a stand-in for the root.
    bool has_types = false;     // Not so with -g1, which leaves out parameters too.
  };

  const Outline& outline_of(DwarfUnit& unit);
  std::vector<Die> siblings_of(const Die& die);
  bool shares_line(const Die& lambda);
  bool has_c_linkage(const Die& function);
  std::string qualified_name(const Die& die);
  Die typedef_of(const Die& type);
  std::string unnamed_type(const Die& type);
  std::string type_name(const Die& type, const std::string& declarator = {});
  std::string parameter_types(const Die& function);
  std::string signature(const Die& function);

  std::unordered_map<const DwarfUnit*, Outline> outlines_;
  int budget_ = 0;  // Steps left for this name, so that a corrupt cycle of types ends.
};

// The mangled name on a function's entry, or on any that it leads back to. May be empty.
std::string_view linkage_name_of(Die function);

}  // namespace framelens::binary
