// The tables about hooked functions. What rows.h says of growing holds here too.
#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>

#include "capture/call_vocabulary.h"
#include "capture/table.h"

namespace framelens::capture {

// A module that a process with hooks loaded.
struct HookModuleRow {
  uint32_t id;
  std::string_view path;
  std::string_view build_id;
  ModuleHooks state;
  uint32_t functions;
  uint32_t hooked;
  uint64_t planning_ns;

  static constexpr Table kTable{ChunkType::kHookModule, "hook_module"};
  static constexpr auto columns() {
    using R = HookModuleRow;
    return std::tuple{delta_column("id", &R::id),
                      column("path", &R::path),
                      column("build_id", &R::build_id),
                      column("state", &R::state),
                      column("functions", &R::functions),
                      column("hooked", &R::hooked),
                      column("planning_ns", &R::planning_ns)};
  }
};

// A hooked function that was called, with the clones that the compiler made of it.
struct HookFunctionRow {
  uint32_t id;
  uint32_t hook_module;
  uint64_t address;
  std::string_view name;
  std::string_view parameters;
  std::string_view scope_file;
  std::string_view symbol;
  Timing timing;

  static constexpr Table kTable{ChunkType::kHookFunction, "hook_function"};
  static constexpr auto columns() {
    using R = HookFunctionRow;
    return std::tuple{delta_column("id", &R::id),           column("hook_module", &R::hook_module),
                      column("address", &R::address),       column("name", &R::name),
                      column("parameters", &R::parameters), column("scope_file", &R::scope_file),
                      column("symbol", &R::symbol),         column("timing", &R::timing)};
  }
};

struct UnhookedRow {
  uint32_t hook_module;
  uint64_t address;
  std::string_view name;
  std::string_view parameters;
  Unhooked reason;

  static constexpr Table kTable{ChunkType::kUnhooked, "unhooked"};
  static constexpr auto columns() {
    using R = UnhookedRow;
    return std::tuple{column("hook_module", &R::hook_module), delta_column("address", &R::address),
                      column("name", &R::name), column("parameters", &R::parameters),
                      column("reason", &R::reason)};
  }
};

// A thread that made hooked calls, and what a hook added to its times.
struct CallTrackRow {
  uint32_t id;
  uint32_t pid;
  uint32_t tid;
  uint32_t inside_ps;    // To a call's own time.
  uint32_t outside_ps;   // To its caller's, besides that.
  uint32_t counting_ps;  // To the caller of a function that is only counted, or tail-called.

  static constexpr Table kTable{ChunkType::kCallTrack, "call_track"};
  static constexpr auto columns() {
    using R = CallTrackRow;
    return std::tuple{delta_column("id", &R::id),           column("pid", &R::pid),
                      delta_column("tid", &R::tid),         column("inside_ps", &R::inside_ps),
                      column("outside_ps", &R::outside_ps), column("counting_ps", &R::counting_ps)};
  }
};

// What one function did on one thread in a period, which never spans the end of a frame.
struct CallTotalRow {
  int64_t start_ns;
  int64_t time_ns;  // The period's end.
  uint32_t call_track;
  uint32_t hook_function;
  uint64_t calls;  // That began in the period.
  uint64_t total_ns;
  uint64_t total_cost_ns;  // The part of it that the hooks added.
  uint64_t self_ns;
  uint64_t self_cost_ns;
  uint64_t finished;  // Timed calls that ended in the period. The next three are of these.
  uint64_t sum_ns;
  uint64_t min_ns;
  uint64_t max_ns;
  uint64_t unfinished;  // Calls that never returned.

  static constexpr Table kTable{ChunkType::kCallTotal, "call_total"};
  static constexpr auto columns() {
    using R = CallTotalRow;
    return std::tuple{column("start_ns", &R::start_ns),
                      column("time_ns", &R::time_ns),
                      column("call_track", &R::call_track),
                      delta_column("hook_function", &R::hook_function),
                      column("calls", &R::calls),
                      column("total_ns", &R::total_ns),
                      column("total_cost_ns", &R::total_cost_ns),
                      column("self_ns", &R::self_ns),
                      column("self_cost_ns", &R::self_cost_ns),
                      column("finished", &R::finished),
                      column("sum_ns", &R::sum_ns),
                      column("min_ns", &R::min_ns),
                      column("max_ns", &R::max_ns),
                      column("unfinished", &R::unfinished)};
  }
};

struct InlineFunctionRow {
  uint32_t id;
  uint32_t hook_module;
  std::string_view name;
  std::string_view parameters;
  std::string_view scope_file;

  static constexpr Table kTable{ChunkType::kInlineFunction, "inline_function"};
  static constexpr auto columns() {
    using R = InlineFunctionRow;
    return std::tuple{delta_column("id", &R::id), column("hook_module", &R::hook_module),
                      column("name", &R::name), column("parameters", &R::parameters),
                      column("scope_file", &R::scope_file)};
  }
};

// A place where a function was inlined into one that was called.
struct InlineSiteRow {
  uint32_t hook_function;
  uint32_t inline_function;
  uint32_t via;  // The inlined function that makes the call, if it is not the container itself.
  uint32_t depth;
  std::string_view file;
  uint32_t line;
  uint32_t line_column;
  uint64_t code_bytes;

  static constexpr Table kTable{ChunkType::kInlineSite, "inline_site"};
  static constexpr auto columns() {
    using R = InlineSiteRow;
    return std::tuple{delta_column("hook_function", &R::hook_function),
                      column("inline_function", &R::inline_function),
                      column("via", &R::via),
                      column("depth", &R::depth),
                      column("file", &R::file),
                      column("line", &R::line),
                      column("line_column", &R::line_column),
                      column("code_bytes", &R::code_bytes)};
  }
};

// For how many of a module's called functions it is known what was inlined.
struct InlineCoverageRow {
  uint32_t hook_module;
  uint32_t known;
  uint32_t unknown;

  static constexpr Table kTable{ChunkType::kInlineCoverage, "inline_coverage"};
  static constexpr auto columns() {
    using R = InlineCoverageRow;
    return std::tuple{column("hook_module", &R::hook_module), column("known", &R::known),
                      column("unknown", &R::unknown)};
  }
};

}  // namespace framelens::capture
