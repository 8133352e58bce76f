// CPU samples, their stacks, and what the code in them is called. Members that name another thing
// are indexes into this struct's vectors; index 0 of each is a stand-in for the unknown.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "capture/vocabulary.h"

namespace framelens::model {

struct Module {
  std::string_view path;
  std::string_view build_id;
  std::optional<capture::SymbolDetail> symbols;  // Only looked for where samples fell.
  std::string_view debug_file;
};

struct Function {
  std::string_view name;
  std::string_view parameters;
  uint32_t module = 0;
  std::string_view scope_file;  // Only where it tells apart functions of one name.
};

struct SourceFrame {
  uint32_t function = 0;
  uint32_t line = 0;
  std::string_view file;
};

struct Location {
  uint32_t module = 0;
  uint64_t address = 0;
  bool named = false;
  // Never empty. Innermost first; all but the last are inlined.
  std::vector<SourceFrame> frames;
};

// Stack 0 is the empty one. A caller's index is always the lower.
struct Stack {
  uint32_t caller = 0;
  uint32_t location = 0;
};

struct Sample {
  int64_t time_ns;
  uint32_t thread;
  uint32_t stack;
  uint32_t cpu;
  capture::StackEnd stack_end;
};

struct Profile {
  // Calls `visit(frame, inlined)` for each frame of a stack, from the leaf outwards.
  template <typename Visit>
  void for_each_frame(uint32_t stack, const Visit& visit) const {
    for (; stack != 0; stack = stacks[stack].caller) {
      const std::vector<SourceFrame>& frames = leaf_of(stack).frames;
      for (size_t i = 0; i < frames.size(); ++i) visit(frames[i], i + 1 < frames.size());
    }
  }
  const Location& leaf_of(uint32_t stack) const { return locations[stacks[stack].location]; }

  std::vector<Module> modules{Module{.path = "[unknown]"}};
  std::vector<Function> functions{Function{.name = "[unknown]"}};
  std::vector<Location> locations{Location{}};
  std::vector<Stack> stacks{Stack{}};
  std::vector<Sample> samples;
};

}  // namespace framelens::model
