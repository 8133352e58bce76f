#include "record/hooks/hooked_module.h"

#include <algorithm>

#include "base/text.h"
#include "patch/relocations.h"
#include "wire/hooks.h"

namespace framelens::record {
namespace {

using capture::ModuleHooks;
using capture::Timing;
using capture::Unhooked;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool matches_module(const std::string& glob, const ModuleNames& names) {
  if (glob.find('/') != std::string::npos) return matches_glob(glob, names.path);
  return matches_glob(glob, file_name_of(names.path)) || matches_glob(glob, names.loaded_as);
}

bool matches_module(const std::vector<std::string>& globs, const ModuleNames& names) {
  return std::ranges::any_of(globs, [&](const auto& glob) { return matches_module(glob, names); });
}

// Names are worked out only if a glob needs them, which saves a large program a tenth of a second.
class FunctionMatcher {
 public:
  FunctionMatcher(const HookedModule& module, size_t index) : module_(module), index_(index) {}

  bool operator()(const std::string& glob) {
    if (glob == "*") return true;
    if (name_.empty()) name_ = module_.name_of(index_).function;
    const std::string_view whole = std::string_view(name_).substr(0, name_.rfind(" ["));
    return matches_glob(glob, name_) || matches_glob(glob, whole) ||
           glob == module_.functions[index_].symbol;
  }
  bool operator()(const std::vector<std::string>& globs) {
    return std::ranges::any_of(globs, std::ref(*this));
  }

 private:
  const HookedModule& module_;
  size_t index_;
  std::string name_;
};

// Their garbage collectors follow return addresses, also through their own native code.
bool holds_managed_runtime(const std::vector<patch::Function>& functions) {
  return std::ranges::any_of(functions, [](const patch::Function& function) {
    return starts_with_any(function.symbol, {"_ZN2v87Isolate", "mono_jit_init", "JNI_CreateJavaVM",
                                             "coreclr_initialize"});
  });
}

// `module_timing` is for all functions of the module.
HookedModule::Choice choose_function(const HookOptions& options, Timing module_timing,
                                     const patch::Function& function, FunctionMatcher& matches) {
  HookedModule::Choice choice{.is_root = options.roots.empty() || matches(options.roots)};
  const bool is_named_root = choice.is_root && options.names_roots();
  if (matches(options.excluded_functions)) {
    choice.left_out = Unhooked::kExcluded;
  } else if (!options.functions.empty() && !matches(options.functions) && !is_named_root) {
    choice.left_out = Unhooked::kNotChosen;
    choice.is_hidden = function.switches_stacks && module_timing == Timing::kTimed;
  } else if (module_timing != Timing::kTimed) {
    choice.timing = module_timing;
  } else if (function.needs_return_address) {
    choice.timing = Timing::kNeedsReturnAddress;
  } else if (!is_named_root && matches(options.counted_functions)) {
    choice.timing = Timing::kAsked;
  } else if (!is_named_root && options.count_tiny && function.is_tiny) {
    choice.timing = Timing::kTiny;
  }
  return choice;
}

std::optional<Unhooked> stored(patch::Obstacle obstacle) {
  using enum patch::Obstacle;
  switch (obstacle) {
    case kNotAnEntry:
      return Unhooked::kNotAnEntry;
    case kRuntime:
      return Unhooked::kRuntime;
    case kUndecodable:
      return Unhooked::kUndecodable;
    case kTooShort:
      return Unhooked::kTooShort;
    case kJumpedInto:
      return Unhooked::kJumpedInto;
    case kLoopsToEntry:
      return Unhooked::kLoopsToEntry;
    case kImmovable:
      return Unhooked::kImmovable;
    case kNone:
      break;
  }
  return std::nullopt;
}

}  // namespace

binary::FunctionName HookedModule::name_of(size_t index) const {
  const patch::Function& function = functions[index];
  if (function.symbol.empty()) {
    return {fmt::format("{}+{:#x}", file_name_of(image->path()), function.start)};
  }
  // By the suffix of the symbol. The last four are of coroutines.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kParts{
      {{"cold", "cold"},
       {"part", "part"},
       {"_omp_fn", "parallel"},
       {"actor", "resume"},
       {"resume", "resume"},
       {"destroy", "destroy"},
       {"cleanup", "destroy"}}};
  binary::FunctionName name = binary::demangle(function.symbol);
  const std::vector<std::string_view> words = split(function.symbol, '.');
  for (const auto& [suffix, label] : kParts) {
    if (std::find(words.begin() + 1, words.end(), suffix) == words.end()) continue;
    name.function += fmt::format(" [{}]", label);
    break;
  }
  return name;
}

ModuleHooks choose_module(const HookOptions& options, const ModuleNames& names) {
  const std::string_view file = file_name_of(names.path);
  if (starts_with_any(file, {"ld-linux", "ld-2.", "libgcc_s", "libunwind", "libasan", "libtsan",
                             "liblsan", "libubsan", "libclang_rt."})) {
    return ModuleHooks::kRuntime;
  }
  if (matches_module(options.excluded_modules, names)) return ModuleHooks::kExcluded;
  // Games ship these, but they are not the game's. The later ones read return addresses off the
  // stack to find their way through the code that they generate.
  const bool is_shipped_runtime =
      starts_with_any(file, {"libc.so", "libc-2.", "libm.so", "libm-2.", "libpthread", "libstdc++",
                             "libc++", "libmono", "libcoreclr", "libjvm", "libnode", "libcef"});
  return names.is_executable || (names.is_games_own && !is_shipped_runtime) ||
                 matches_module(options.modules, names)
             ? ModuleHooks::kHooked
             : ModuleHooks::kNotChosen;
}

void strike_matched_globs(const ModuleNames& names, HookOptions& unmatched) {
  for (auto* globs : {&unmatched.modules, &unmatched.excluded_modules}) {
    std::erase_if(*globs, [&](const std::string& glob) { return matches_module(glob, names); });
  }
}

ModuleHooks check_module(const binary::ElfImage& image) {
  if (image.section(".go.buildinfo") || image.section(".gopclntab")) {
    return ModuleHooks::kWalksItsStack;
  }
  return patch::has_text_relocations(image) ? ModuleHooks::kTextRelocations : ModuleHooks::kHooked;
}

void plan_module(const HookOptions& options, const binary::SymbolSearch& search, bool may_time,
                 HookedModule& module, HookOptions& unmatched) {
  module.functions = patch::list_functions(*module.image, search);
  const patch::Targets targets = patch::scan_code(*module.image, module.functions);
  Timing timing = may_time ? Timing::kTimed : Timing::kForeignUnwinder;
  if (holds_managed_runtime(module.functions)) timing = Timing::kManagedRuntime;
  std::vector<std::optional<uint32_t>> codes(module.functions.size());
  for (uint32_t i = 0; i < codes.size(); ++i) {
    FunctionMatcher matches(module, i);
    for (auto* globs : {&unmatched.functions, &unmatched.roots, &unmatched.excluded_functions,
                        &unmatched.counted_functions}) {
      std::erase_if(*globs, std::ref(matches));
    }
    const HookedModule::Choice& choice =
        module.choices.emplace_back(choose_function(options, timing, module.functions[i], matches));
    if (choice.left_out && !choice.is_hidden) continue;
    codes[i] =
        (module.first_id + i) | (choice.timing != Timing::kTimed ? wire::hooks::kCountOnly : 0);
  }
  module.entries = patch::plan_entries(*module.image, targets, module.functions, codes);
  for (size_t i = 0; i < codes.size(); ++i) {
    const std::optional<Unhooked> obstacle = stored(module.functions[i].obstacle);
    std::optional<Unhooked>& left_out = module.choices[i].left_out;
    if (!left_out || obstacle == Unhooked::kNotAnEntry) left_out = obstacle;
  }
}

}  // namespace framelens::record
