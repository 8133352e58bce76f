// Tells the user what cannot be measured.
#pragma once

namespace framelens::gl {

enum class Note {
  kOutOfMemory,
  kNoTimestamps,
  kNoPixelCounts,
  kGameCountsPixels,
  kQueriesInLists,
  kPrimitivesAcrossLists,
  kTooManyInFlight,
  kImpossibleTimestamps,
  kContextGone,
  kCount,
};

// Writes the note, once to each session.
void say(Note note);

}  // namespace framelens::gl
