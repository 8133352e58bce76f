// Hooked functions and their calls. Members that name another thing are indexes into this struct's
// vectors; index 0 of each is a stand-in for the unknown.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "capture/call_rows.h"
#include "capture/spans.h"
#include "model/id_map.h"

namespace framelens::model {

struct HookModule {
  std::string_view path;
  capture::ModuleHooks state{};
  uint32_t functions = 0;
  uint32_t hooked = 0;
  uint64_t planning_ns = 0;
  // Of its functions that were called, for how many it is known what was inlined into them.
  uint32_t inlining_known = 0;
  uint32_t inlining_unknown = 0;
};

struct HookFunction {
  std::string_view name;
  std::string_view parameters;
  std::string_view scope_file;
  std::string_view symbol;
  uint32_t module = 0;
  uint64_t address = 0;
  capture::Timing timing{};
};

struct UnhookedFunction {
  std::string_view name;
  std::string_view parameters;
  uint32_t module;
  uint64_t address;
  capture::Unhooked reason;
};

struct CallTrack {
  uint32_t thread = 0;
  uint32_t inside_ps = 0;
  uint32_t outside_ps = 0;
  uint32_t counting_ps = 0;
};

// Its `call_track` and `hook_function` are indexes.
struct CallTotal : capture::CallTotalRow {
  void add(const CallTotalRow& other);
};

struct InlinedFunction {
  std::string_view name;
  std::string_view parameters;
  std::string_view scope_file;
  uint32_t module = 0;
};

struct InlineSite {
  uint32_t container;  // In `functions`.
  uint32_t function;   // These two in `inlined`.
  uint32_t via;
  uint32_t depth;
  std::string_view file;
  uint32_t line;
  uint32_t column;
  uint64_t code_bytes;
};

// Is told of each track's calls in order. The tracks take turns.
class CallVisitor {
 public:
  // The following events are on this track. With `after_gap`, its open calls will never end.
  virtual void turn_to(uint32_t track, bool after_gap) = 0;
  // Function 0 is a wait for the recorder.
  virtual void begin(uint32_t function, capture::CallStart start, int64_t time_ns) = 0;
  virtual void end(int64_t time_ns) = 0;

 protected:
  ~CallVisitor() = default;
};

struct Calls {
  // The bulk stays in the file's columns, which take a quarter of the memory.
  using Columns = std::vector<std::string>;

  // One for each period, or for the whole capture if it was loaded with Spans::kTotalsOnly.
  void for_each_total(const std::function<void(const CallTotal&)>& visit) const;
  // Needs Spans::kWithCalls.
  void for_each_call(CallVisitor& visitor) const;

  std::vector<HookModule> modules{HookModule{.path = "[unknown]"}};
  std::vector<HookFunction> functions{HookFunction{.name = "[unknown]"}};
  std::vector<UnhookedFunction> unhooked;
  std::vector<CallTrack> tracks{CallTrack{}};
  std::vector<InlinedFunction> inlined{InlinedFunction{.name = "[unknown]"}};
  std::vector<InlineSite> inline_sites;
  uint64_t count = 0;

  std::vector<CallTotal> sums;
  std::vector<Columns> stored_totals;
  std::vector<Columns> stored_spans;
  IdMap function_ids;
  IdMap track_ids;
};

}  // namespace framelens::model
