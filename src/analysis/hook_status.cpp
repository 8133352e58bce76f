#include "analysis/hook_status.h"

#include <algorithm>

#include "base/text.h"

namespace framelens::analysis {

using capture::ModuleHooks;

bool has_hooks(const model::Capture& capture) {
  return capture.sources.contains(capture::source::kFunctions);
}

int64_t hook_cost_ns(const model::Calls& calls) {
  std::vector<int64_t> costs;
  for (const model::CallTrack& track : std::span(calls.tracks).subspan(1)) {
    costs.push_back((int64_t{track.inside_ps} + track.outside_ps + 500) / 1000);
  }
  std::ranges::sort(costs);
  return costs.empty() ? 0 : costs[costs.size() / 2];
}

void describe_hooks(const model::Capture& capture, SourceStatus& status) {
  int64_t functions = 0;
  int64_t hooked = 0;
  uint64_t planning_ns = 0;
  for (const model::HookModule& module : capture.calls.modules) {
    functions += module.functions;
    hooked += module.hooked;
    planning_ns += module.planning_ns;
    if (module.state < ModuleHooks::kUnreadable) continue;
    status.state = "partial";
    status.warnings.push_back(fmt::format("{} was not hooked: {}", file_name_of(module.path),
                                          reason_of(module.state).detail));
  }
  if (functions > 0) {
    status.remarks.push_back(fmt::format(
        "{} of {} were hooked, in {}; the unhooked view lists the rest", format_count(hooked),
        count_of(functions, "function"), format_duration(static_cast<int64_t>(planning_ns))));
  }
  if (const int64_t cost_ns = hook_cost_ns(capture.calls); cost_ns > 0) {
    status.remarks.push_back(fmt::format(
        "a hook added {} to a call, which is taken off all times here but the raw ones; frames, "
        "zones and samples include it",
        format_duration(cost_ns)));
  }
  constexpr int64_t kLeastWaitToldNs = 50'000'000;
  const auto paused_ns = parse_number<int64_t>(capture.info_or_empty(capture::info::kHookPauseNs));
  if (paused_ns > std::max(capture.time.duration_ns() / 20, kLeastWaitToldNs)) {
    status.remarks.push_back(fmt::format(
        "threads waited {} for the recorder, which is left out of their times but not of those of "
        "threads that waited for them",
        format_duration(*paused_ns)));
  }
}

Reason reason_of(ModuleHooks state) {
  switch (state) {
    case ModuleHooks::kNotChosen:
      return {"module-not-chosen", "add it with --hook-module"};
    case ModuleHooks::kExcluded:
      return {"module-excluded", "by --exclude-module"};
    case ModuleHooks::kRuntime:
      return {"runtime", "the loader, unwinders and sanitizers are never hooked"};
    case ModuleHooks::kUnreadable:
      return {"unreadable", "its file or its process's memory map could not be read"};
    case ModuleHooks::kTextRelocations:
      return {"text-relocations", "the loader writes into its code; build it with -fPIC"};
    case ModuleHooks::kWalksItsStack:
      return {"go", "Go's runtime cannot pass a hook; use the samples"};
    case ModuleHooks::kNoRoom:
      return {"no-room", "no memory was to be had within 2 GB of it"};
    case ModuleHooks::kCodeDiffers:
      return {"code-differs", "its code is not as in its file; remove breakpoints and other hooks"};
    case ModuleHooks::kNotWritable:
      return {"not-writable", "a security policy forbids the game to change its code"};
    case ModuleHooks::kHooked:
      break;
  }
  return {"unknown", "open this capture with a newer framelens"};
}

Reason reason_of(capture::Unhooked reason) {
  using enum capture::Unhooked;
  switch (reason) {
    case kTooShort:
      return {"too-short", "no room for a jump; build with -falign-functions=16"};
    case kJumpedInto:
      return {"jumped-into",
              "a jump lands in its first bytes; build with -fpatchable-function-entry=5"};
    case kLoopsToEntry:
      return {"loops-to-entry",
              "each round would count as a call; build with -fpatchable-function-entry=5"};
    case kImmovable:
      return {
          "immovable",
          "its first instructions cannot run elsewhere; build with -fpatchable-function-entry=5"};
    case kUndecodable:
      return {"undecodable", "it holds data or unknown instructions"};
    case kRuntime:
      return {"runtime", "an unwinder or a helper of the compiler"};
    case kExcluded:
      return {"excluded", "by --exclude-function"};
    case kNotChosen:
      return {"not-chosen", "the GLOB of --functions does not match it"};
    case kNotAnEntry:
      return {"not-an-entry", "nothing calls it: a cold part of a function, or a thread's start"};
  }
  return reason_of(ModuleHooks::kHooked);
}

Reason reason_of(capture::Timing timing) {
  using enum capture::Timing;
  switch (timing) {
    case kAsked:
      return {"count-only", "by --count-only"};
    case kTiny:
      return {"tiny", "by --count-tiny"};
    case kNeedsReturnAddress:
      return {"return-address", "it needs its real return address"};
    case kForeignUnwinder:
      return {"libunwind", "exceptions could not pass a timed call"};
    case kManagedRuntime:
      return {"managed-runtime",
              "its module holds a garbage collector that reads return addresses"};
    case kTimed:
      break;
  }
  return reason_of(ModuleHooks::kHooked);
}

}  // namespace framelens::analysis
