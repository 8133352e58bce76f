#include "ingame/gl/notes.h"

#include <array>
#include <atomic>
#include <string_view>

#include "ingame/gpu/reporting.h"

namespace framelens::gl {
namespace {

constinit std::array<std::atomic<uint64_t>, static_cast<size_t>(Note::kCount)> said_in_epoch{};

std::string_view text_of(Note note) {
  switch (note) {
    case Note::kOutOfMemory:
      return "Some OpenGL work is not timed, because there was no memory to keep track of it.";
    case Note::kNoTimestamps:
      return "Work in one OpenGL context is not timed, because it has no timestamps. Use a driver "
             "with OpenGL 3.3, GL_ARB_timer_query or GL_EXT_disjoint_timer_query.";
    case Note::kNoPixelCounts:
      return "Pixels are not counted in OpenGL ES, or before OpenGL 1.5. Run the game on desktop "
             "OpenGL, or record with --gpu-counts off.";
    case Note::kGameCountsPixels:
      return "Pixels of passes are unknown where the game has an occlusion query of its own or a "
             "milestone's pixel bracket open, because OpenGL allows one at a time. A bracket's "
             "pixels are in the milestones view. To count a whole pass, leave both out of it.";
    case Note::kQueriesInLists:
      return "Pixels are not counted, because the game keeps queries in display lists, where ours "
             "could collide with them. Begin and end queries outside the lists.";
    case Note::kPrimitivesAcrossLists:
      return "Some OpenGL passes and pixel counts are missing, because a display list has a "
             "glBegin without its glEnd. Keep each pair in one list.";
    case Note::kTooManyInFlight:
      return "Some OpenGL work is not timed, because too many of its queries were waiting for the "
             "GPU at once. Record without --gpu-counts draws, or with --gpu isolated.";
    case Note::kImpossibleTimestamps:
      return "Some OpenGL work is left out, because the driver gave it impossible timestamps.";
    case Note::kContextGone:
      return "The last work of an OpenGL context is not timed, because the context was destroyed "
             "before its results could be read. Call glFinish before releasing it.";
    case Note::kCount:
      break;
  }
  return {};
}

}  // namespace

void say(Note note) { gpu::say_once(said_in_epoch[static_cast<size_t>(note)], text_of(note)); }

}  // namespace framelens::gl
