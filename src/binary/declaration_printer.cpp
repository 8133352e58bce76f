#include "binary/declaration_printer.h"

#include <dwarf.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "binary/function_index.h"

namespace framelens::binary {
namespace {

constexpr int kStepsPerName = 300;

// GCC's spelling, and the demangler's.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kBaseTypes = {{
    {"short int", "short"},
    {"short unsigned int", "unsigned short"},
    {"long int", "long"},
    {"long unsigned int", "unsigned long"},
    {"long long int", "long long"},
    {"long long unsigned int", "unsigned long long"},
    {"__int128 unsigned", "unsigned __int128"},
}};

bool is_class(uint32_t tag) {
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

bool is_scope(uint32_t tag) {
  return is_class(tag) || tag == DW_TAG_namespace || tag == DW_TAG_subprogram;
}

// Looks through typedefs, and through const and volatile, which it reports.
Die unqualified(Die type, bool* is_const = nullptr) {
  for (int links = 0; links < 32; ++links) {
    const uint32_t tag = type.tag();
    const Die next = type.reference(DW_AT_type);
    if (tag == DW_TAG_const_type && is_const) *is_const = true;
    // A typedef gives its name to an unnamed class.
    const bool is_alias =
        tag == DW_TAG_typedef && !(is_class(next.tag()) && !next.attribute(DW_AT_name));
    if (!is_alias && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
        tag != DW_TAG_restrict_type) {
      break;
    }
    type = next;
  }
  return type;
}

bool is_const_method(const Die& function) {
  for (const Die& child : function.children()) {
    if (child.tag() != DW_TAG_formal_parameter) continue;
    bool is_const = false;
    if (child.attribute(DW_AT_artificial)) {
      unqualified(unqualified(child.reference(DW_AT_type)).reference(DW_AT_type), &is_const);
    }
    return is_const;
  }
  return false;
}

std::string base_type_name(std::string_view name) {
  for (const auto& [spelling, usual] : kBaseTypes) {
    if (name == spelling) return std::string(usual);
  }
  return std::string(name);
}

// The symbol of the coroutine whose frame `function` takes, if it is a part of one.
std::string_view coroutine_of(const Die& function) {
  constexpr std::string_view kFrame = ".Frame";
  for (const Die& child : function.children()) {
    if (child.tag() != DW_TAG_formal_parameter) continue;
    const Die frame = unqualified(child.reference(DW_AT_type)).reference(DW_AT_type);
    const std::string_view name = frame.string(DW_AT_name);
    return name.ends_with(kFrame) ? name.substr(0, name.size() - kFrame.size()) : "";
  }
  return {};
}

// DWARF describes only the instances of a generic lambda, and not which parameters were deduced.
std::string generic_parameters(const Die& instance) {
  std::vector<std::string> items;
  for (const Die& child : instance.children()) {
    if (child.tag() == DW_TAG_GNU_formal_parameter_pack) {
      items.emplace_back("auto...");
      break;
    }
    if (child.tag() == DW_TAG_formal_parameter && !child.attribute(DW_AT_artificial)) {
      items.emplace_back("auto");
    }
  }
  return join(items, ", ");
}

}  // namespace

std::string_view linkage_name_of(Die function) {
  for (int links = 0; function && links < 16; ++links) {
    for (const uint16_t attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
      if (const auto name = function.string(attribute); !name.empty()) return name;
    }
    const Die origin = function.reference(DW_AT_abstract_origin);
    function = origin ? origin : function.reference(DW_AT_specification);
  }
  return {};
}

FunctionName DeclarationPrinter::name_of(const Die& declaration) {
  budget_ = kStepsPerName;
  if (has_c_linkage(declaration)) return {std::string(declaration.string(DW_AT_name))};
  return {qualified_name(declaration), signature(declaration)};
}

Die DeclarationPrinter::written_function(Die function) {
  // Regions nest; the limit stops a corrupt cycle.
  for (int links = 0; links < 16; ++links) {
    const Die declaration = declaration_of(function);
    if (!declaration.attribute(DW_AT_artificial)) break;
    const std::string_view name = declaration.string(DW_AT_name);
    if (name.find("._omp_fn.") != std::string_view::npos) {
      const Die parent = parent_of(declaration);
      if (parent.tag() != DW_TAG_subprogram) break;
      function = parent;
      continue;
    }
    const std::string_view coroutine = coroutine_of(declaration);
    if (coroutine.empty()) break;
    // A file-local coroutine has no mangled name to be known by, so its parameters tell.
    const std::string parameters = demangle(coroutine).parameters;
    Die namesake;
    for (const Die& sibling : siblings_of(declaration)) {
      if (sibling.tag() != DW_TAG_subprogram || sibling.string(DW_AT_name) != name) continue;
      const std::string_view symbol = linkage_name_of(sibling);
      if (symbol == coroutine) return sibling;
      if (!symbol.empty() || !coroutine_of(sibling).empty()) continue;
      const int budget = std::exchange(budget_, kStepsPerName);
      if (!namesake || signature(sibling) == parameters) namesake = sibling;
      budget_ = budget;
    }
    return namesake ? namesake : function;
  }
  return function;
}

const DeclarationPrinter::Outline& DeclarationPrinter::outline_of(DwarfUnit& unit) {
  Outline& outline = outlines_[&unit];
  if (!outline.scopes.empty()) return outline;
  outline.scopes.push_back({0, ~uint64_t{0}, 0});
  std::vector<std::pair<size_t, size_t>> open = {{0, 0}};  // Depth and index.
  unit.root().for_each_descendant([&](const Die& die, size_t depth) {
    for (; open.back().first >= depth; open.pop_back()) {
      outline.scopes[open.back().second].last = die.offset() - 1;
    }
    if (die.tag() == DW_TAG_base_type || die.tag() == DW_TAG_formal_parameter) {
      outline.has_types = true;
    }
    if (!is_scope(die.tag())) return;
    outline.scopes.push_back({die.offset(), ~uint64_t{0}, open.back().second});
    open.emplace_back(depth, outline.scopes.size() - 1);
  });
  return outline;
}

Die DeclarationPrinter::parent_of(const Die& die) {
  const std::vector<Scope>& scopes = outline_of(die.unit()).scopes;
  size_t index =
      std::ranges::lower_bound(scopes, die.offset(), {}, &Scope::offset) - scopes.begin() - 1;
  while (scopes[index].last < die.offset()) index = scopes[index].parent;
  return index == 0 ? Die() : die.unit().die_at(scopes[index].offset);
}

std::vector<Die> DeclarationPrinter::siblings_of(const Die& die) {
  const Die parent = parent_of(die);
  return (parent ? parent : die.unit().root()).children();
}

// Whether another unnamed class of the same scope starts elsewhere on the lambda's line.
bool DeclarationPrinter::shares_line(const Die& lambda) {
  const std::vector<Scope>& scopes = outline_of(lambda.unit()).scopes;
  const auto own = std::ranges::lower_bound(scopes, lambda.offset(), {}, &Scope::offset);
  if (own == scopes.end()) return false;
  const uint64_t last = scopes[own->parent].last;
  for (size_t index = own->parent + 1; index < scopes.size() && scopes[index].offset <= last;
       ++index) {
    if (scopes[index].parent != own->parent) continue;
    const Die other = lambda.unit().die_at(scopes[index].offset);
    const auto same = [&](uint16_t name) {
      return other.attribute(name).number == lambda.attribute(name).number;
    };
    if (is_class(other.tag()) && !other.attribute(DW_AT_name) && same(DW_AT_decl_line) &&
        same(DW_AT_decl_file) && !same(DW_AT_decl_column)) {
      return true;
    }
  }
  return false;
}

// An external function would have a mangled name, unless a local type is part of it.
bool DeclarationPrinter::has_c_linkage(const Die& function) {
  return function.attribute(DW_AT_external) && linkage_name_of(function).empty() &&
         function.string(DW_AT_name).find('<') == std::string_view::npos && !parent_of(function);
}

std::string DeclarationPrinter::qualified_name(const Die& die) {
  if (--budget_ < 0) return "?";
  // An unnamed class that a typedef names has that name, mangled as a type, for linkage.
  if (const auto type = is_class(die.tag()) ? linkage_name_of(die) : ""; !type.empty()) {
    const FunctionName named = demangle(std::string("_Z").append(type));
    if (!is_mangled(named.function)) return named.function;
  }
  std::string name;
  const Die parent = written_function(parent_of(die));
  const std::string_view mangled = parent.tag() == DW_TAG_subprogram ? linkage_name_of(parent) : "";
  if (is_mangled(mangled)) {
    const FunctionName outer = demangle(mangled);
    name = outer.function + outer.parameters + "::";
  } else if (const Die scope = declaration_of(parent)) {
    name = qualified_name(scope);
    if (scope.tag() == DW_TAG_subprogram && !has_c_linkage(scope)) name += signature(scope);
    name += "::";
  }
  if (const std::string_view own = die.string(DW_AT_name); !own.empty()) return name.append(own);
  return name + (die.tag() == DW_TAG_namespace ? "(anonymous namespace)" : unnamed_type(die));
}

Die DeclarationPrinter::typedef_of(const Die& type) {
  for (const Die& sibling : siblings_of(type)) {
    if (sibling.tag() == DW_TAG_typedef &&
        sibling.reference(DW_AT_type).identity() == type.identity()) {
      return sibling;
    }
  }
  return {};
}

// DWARF does not hold the number that the demangler gives a lambda, so its position stands in.
std::string DeclarationPrinter::unnamed_type(const Die& type) {
  for (const Die& member : type.children()) {
    const std::string_view call = member.string(DW_AT_name);
    if (!call.starts_with("operator()")) continue;
    std::string name = "{lambda(";
    name += call.ends_with('>') ? generic_parameters(member) : parameter_types(member);
    name += ")";
    if (const uint64_t line = type.attribute(DW_AT_decl_line).number) {
      name += ":" + std::to_string(line);
      if (shares_line(type)) {
        name += ":" + std::to_string(type.attribute(DW_AT_decl_column).number);
      }
    }
    return name + "}";
  }
  const Die alias = type ? typedef_of(type) : Die();
  return alias ? std::string(alias.string(DW_AT_name)) : "{unnamed type}";
}

std::string DeclarationPrinter::type_name(const Die& type, const std::string& declarator) {
  if (--budget_ < 0) return "?";
  bool is_const = false;
  const Die bare = unqualified(type, &is_const);
  const std::string rest = (is_const ? " const" : "") + declarator;
  const std::string bracketed = rest.empty() ? " " : " (" + rest + ")";
  const Die target = bare.reference(DW_AT_type);
  switch (bare.tag()) {
    case 0:
      return "void" + rest;
    case DW_TAG_base_type:
      return base_type_name(bare.string(DW_AT_name)) + rest;
    case DW_TAG_pointer_type:
      return type_name(target, "*" + rest);
    case DW_TAG_reference_type:
      return type_name(target, "&" + rest);
    case DW_TAG_rvalue_reference_type:
      return type_name(target, "&&" + rest);
    case DW_TAG_ptr_to_member_type:
      return type_name(target,
                       " " + type_name(bare.reference(DW_AT_containing_type), "::*" + rest));
    case DW_TAG_subroutine_type:
      return type_name(target, bracketed + signature(bare));
    case DW_TAG_array_type:
      return type_name(target, bracketed + "[]");
    default:
      return qualified_name(declaration_of(bare)) + rest;
  }
}

std::string DeclarationPrinter::parameter_types(const Die& function) {
  std::string list;
  if (--budget_ < 0) return "?";
  for (const Die& child : function.children()) {
    std::string item;
    if (child.tag() == DW_TAG_unspecified_parameters) item = "...";
    if (child.tag() == DW_TAG_GNU_formal_parameter_pack) item = parameter_types(child);
    if (child.tag() == DW_TAG_formal_parameter && !child.attribute(DW_AT_artificial)) {
      item = type_name(unqualified(child.reference(DW_AT_type)));
    }
    if (!item.empty()) list.append(list.empty() ? "" : ", ").append(item);
  }
  return list;
}

std::string DeclarationPrinter::signature(const Die& function) {
  if (!outline_of(function.unit()).has_types) return {};
  return "(" + parameter_types(function) + (is_const_method(function) ? ") const" : ")");
}

}  // namespace framelens::binary
