// The places where functions were inlined into others. Symbolizer::inline_sites() gives them, and
// docs/symbols.md says what counts as one place.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace framelens::binary {

class DebugInfo;

struct InlinedFunction {
  // These three tell it from every other, and equal those of its SourceFrame in a sampled stack.
  std::string function;
  std::string parameters;
  std::string scope_file;
};

// One call in the source code that was inlined, however many pieces its code is in.
struct InlineSite {
  uint32_t function = 0;  // In InlineSites::functions.
  // Where the call is written. The line and column are 0 if unknown.
  uint32_t file = 0;  // In InlineSites::files.
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t depth = 0;  // 0 if the container itself makes the call.
  // The inlined function that makes the call, in InlineContainer::sites. Nothing at depth 0.
  std::optional<uint32_t> parent;
  uint32_t copies = 0;      // How many times the DWARF describes this call; at least 1.
  uint64_t code_bytes = 0;  // Of all copies, with the sites nested in them. Never 0.
};

// A function with code of its own. Its name is that of the last frame of Symbolizer::resolve().
// Clones such as "f.isra.0" and "f.part.0" share a name, but each is a container.
struct InlineContainer {
  enum class State {
    kNoDebugInfo,  // No DWARF covers it, so what was inlined is unknown.
    // DWARF has its lines at most, so this too is unknown. A .dwo file may be missing, but even a
    // -g build has a few of these: assembly, and the functions that GCC found to be duplicates.
    kLinesOnly,
    kKnown,  // `sites` has them all. If it is empty, nothing was inlined.
    // A cold part of the function at `entry`, or a function that an earlier address stood for.
    // It has no sites, since they are that function's, and reaching it is not a further call.
    kPart,
  };

  State state = State::kNoDebugInfo;
  uint64_t entry = 0;             // Where the function is entered; if unknown, the address given.
  std::vector<InlineSite> sites;  // Each comes after its parent.
  // Left out of `sites` for want of a name: dwz's shared file is missing, or the DWARF is damaged.
  uint32_t unnamed_sites = 0;
};

struct InlineSites {
  std::vector<InlineContainer> containers;  // One for each address given, in the same order.
  std::vector<InlinedFunction> functions;   // Each once. A few may have no site.
  std::vector<std::string> files;           // Each once. An unknown one is empty.
};

// For the Symbolizer.
InlineSites find_inline_sites(DebugInfo& debug_info, std::span<const uint64_t> entries);

}  // namespace framelens::binary
