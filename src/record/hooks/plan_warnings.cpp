#include "record/hooks/plan_warnings.h"

#include <algorithm>

#include "base/text.h"

namespace framelens::record {
namespace {

using capture::Unhooked;

// Only a timed call is known to end, so nothing is known to be beneath any other.
bool is_blind_root(const HookedModule::Choice& choice) {
  if (!choice.is_root) return false;
  if (!choice.left_out) return choice.timing != capture::Timing::kTimed;
  return choice.left_out != Unhooked::kNotAnEntry && choice.left_out != Unhooked::kExcluded;
}

std::optional<std::string> blind_roots_warning(const HookedModule& module) {
  const auto first = std::ranges::find_if(module.choices, is_blind_root);
  if (first == module.choices.end()) return std::nullopt;
  const int64_t others = std::ranges::count_if(module.choices, is_blind_root) - 1;
  return fmt::format(
      "nothing is recorded beneath {}{}, which cannot be timed (the {} view says why): give "
      "--callgraph a caller or the callees instead",
      printable(module.name_of(first - module.choices.begin()).function),
      others > 0 ? " and " + count_of(others, "other root") : "",
      first->left_out ? "unhooked" : "functions");
}

bool lacks_function_bounds(const HookedModule& module) {
  constexpr uint64_t kMostPaddingBytes = 63;
  constexpr uint64_t kStartUpBytes = 256;  // The code of crtbegin.o never has any.
  const std::optional<binary::Section> text = module.image->section(".text");
  if (!text) return false;
  uint64_t unknown = 0;
  uint64_t position = text->address;
  const auto skip_to = [&](uint64_t address) {
    if (address > position + kMostPaddingBytes) unknown += address - position;
  };
  bool has_entry = false;
  for (const patch::Function& function : module.functions) {
    if (function.start - text->address >= text->size) continue;
    skip_to(function.start);
    position = function.end;
    has_entry |= function.obstacle != patch::Obstacle::kNotAnEntry;
  }
  skip_to(text->address + text->size);
  // A library may hold only data, but a program has a main().
  return unknown > text->size / 2 + kStartUpBytes ||
         (!has_entry && module.image->section(".interp"));
}

}  // namespace

std::vector<std::string> plan_warnings(const HookOptions& options, const HookedModule& module) {
  std::vector<std::string> warnings;
  if (lacks_function_bounds(module)) {
    warnings.push_back(fmt::format(
        "most of the code of {} has no known function bounds and was not hooked: keep its symbols, "
        "give its debug file with --debug-folder, or build it with -fasynchronous-unwind-tables",
        printable(file_name_of(module.image->path()))));
  }
  if (!options.names_roots()) return warnings;
  if (auto warning = blind_roots_warning(module)) warnings.push_back(std::move(*warning));
  return warnings;
}

std::vector<std::string> unmatched_glob_warnings(const HookOptions& unmatched) {
  std::vector<std::string> warnings;
  const auto add = [&](std::string_view flag, const std::vector<std::string>& globs,
                       std::string_view complaint) {
    for (const std::string& glob : globs) {
      if (glob == "*") continue;  // It stands for a flag without a GLOB.
      warnings.push_back(fmt::format("{}'{}' matches {}", flag, printable(glob), complaint));
    }
  };
  constexpr std::string_view kNoFunction =
      "no function: check the GLOB, and that the function is not inlined, stripped of its name or "
      "in a library that needs --hook-module";
  constexpr std::string_view kNoModule = "no module that was loaded: check the GLOB";
  add("--functions=", unmatched.functions, kNoFunction);
  add("--callgraph=", unmatched.roots, kNoFunction);
  add("--exclude-function ", unmatched.excluded_functions, kNoFunction);
  add("--count-only ", unmatched.counted_functions, kNoFunction);
  add("--hook-module ", unmatched.modules, kNoModule);
  add("--exclude-module ", unmatched.excluded_modules, kNoModule);
  return warnings;
}

}  // namespace framelens::record
