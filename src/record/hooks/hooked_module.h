// Chooses what to hook in a module, and plans it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "binary/demangle.h"
#include "capture/call_vocabulary.h"
#include "patch/entry_plan.h"
#include "record/hooks/options.h"

namespace framelens::record {

// Never changed once another thread can see it.
struct HookedModule {
  struct Choice {
    std::optional<capture::Unhooked> left_out;
    capture::Timing timing = capture::Timing::kTimed;
    bool is_root = false;
    bool is_hidden = false;  // Hooked only to follow fibers.
  };

  // A part that the compiler split off has its kind after the name, as in "load [part]".
  binary::FunctionName name_of(size_t index) const;

  uint32_t row_id = 0;
  uint32_t first_id = 0;  // The hooks know a function by this plus its index.
  std::shared_ptr<const binary::ElfImage> image;
  std::vector<patch::Function> functions;
  std::vector<Choice> choices;  // One for each function.
  std::vector<patch::Entry> entries;
};

struct ModuleNames {
  std::string path;
  std::string loaded_as;  // A file name, which may be that of a link.
  bool is_games_own;      // The executable, or in or beneath its folder.
  bool is_executable;
};

// Gives kHooked, or why not.
capture::ModuleHooks choose_module(const HookOptions& options, const ModuleNames& names);
void strike_matched_globs(const ModuleNames& names, HookOptions& unmatched);
capture::ModuleHooks check_module(const binary::ElfImage& image);

// Fills in all that follows `image`. Without `may_time` every function is only counted. Globs
// that match a function are struck from `unmatched`.
void plan_module(const HookOptions& options, const binary::SymbolSearch& search, bool may_time,
                 HookedModule& module, HookOptions& unmatched);

}  // namespace framelens::record
