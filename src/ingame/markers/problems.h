// Everything that can go wrong with milestones, as sentences for the game's developer.
#pragma once

#include <cstdint>

namespace framelens::markers {

enum class Problem : uint8_t {
  kNone,
  // Of creation.
  kBadOptions,
  kBadQueue,
  kNoSuchFamily,
  kNoQueryCopies,
  kNoContext,
  kMissingFunction,
  kNoTimestamps,
  kNoOcclusionQueries,
  kOutOfMemory,
  kBuiltWithoutApi,
  // Of the game's calls.
  kNoCommands,
  kBadPlace,
  kBadSamples,
  kNoFrame,
  kFrameNotEnded,
  kInsideBracket,
  kBracketNotBegun,
  kBracketNotEnded,
  kBracketElsewhere,
  kTooManyMilestones,
  kTooManyFrames,
  // Of measuring.
  kNoPreciseOcclusion,
  kNoPixelCounts,
  kGamesQuery,
  kNeverRan,
  kBadTimestamp,
  kWaitRanOut,
  kCount,
};

// Null for kNone.
const char* text_of(Problem problem);

// Tells each session, once.
void tell_sessions(Problem problem);

}  // namespace framelens::markers
