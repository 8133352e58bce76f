// The enumerations of the tables about hooked functions. Their values are part of the format.
#pragma once

#include <cstdint>
#include <string_view>

namespace framelens::capture {

// The values of info::kHooks.
inline constexpr std::string_view kFunctionsMode = "functions";
inline constexpr std::string_view kCallgraphMode = "callgraph";

enum class ModuleHooks : uint8_t {
  kHooked,
  kNotChosen,
  kExcluded,
  kRuntime,  // The dynamic loader, an unwinder or a sanitizer.
  kUnreadable,
  kTextRelocations,
  kWalksItsStack,  // Go.
  kNoRoom,
  kCodeDiffers,
  kNotWritable,
};

enum class Unhooked : uint8_t {
  kTooShort,
  kJumpedInto,
  kLoopsToEntry,
  kImmovable,
  kUndecodable,
  kRuntime,
  kExcluded,
  kNotChosen,
  kNotAnEntry,
};

// Why a function's calls are only counted.
enum class Timing : uint8_t {
  kTimed,
  kAsked,
  kTiny,
  kNeedsReturnAddress,
  kForeignUnwinder,
  kManagedRuntime
};

enum class CallStart : uint8_t {
  kCall,
  kResumed,  // No new call: its fiber runs again.
  kBrief,    // With no exit hook of its own: a tail call, or a call that is only counted.
};

// The sites of call_spans.
inline constexpr uint32_t kPauseSite = 1;  // The thread waited for the recorder.
constexpr uint32_t call_site(uint32_t function, CallStart start) {
  return 3 * function + static_cast<uint32_t>(start);
}
constexpr uint32_t function_of_site(uint32_t site) { return site / 3; }
constexpr CallStart start_of_site(uint32_t site) { return static_cast<CallStart>(site % 3); }

}  // namespace framelens::capture
