// What the user can choose about function hooks. The lists hold globs.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace framelens::record {

struct HookOptions {
  bool wanted() const { return !functions.empty() || !roots.empty(); }
  bool names_roots() const { return !roots.empty() && std::ranges::count(roots, "*") == 0; }
  bool operator==(const HookOptions&) const = default;

  std::vector<std::string> functions;  // To hook; all, if only `roots` is given.
  std::vector<std::string> roots;      // Every call beneath these is kept.
  std::vector<std::string> excluded_functions;
  std::vector<std::string> modules;
  std::vector<std::string> excluded_modules;
  std::vector<std::string> counted_functions;
  bool count_tiny = false;
};

}  // namespace framelens::record
