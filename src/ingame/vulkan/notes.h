// What the layer tells the user about work that it cannot time.
#pragma once

namespace framelens::vulkan {

enum class Note {
  kOutOfMemory,
  kNoTimestamps,
  kNoQueryCopies,
  kDeviceGroup,
  kProtected,
  kUnknownSubmitStructure,
  kTooManyInFlight,
  kRecordedEarlier,
  kRepeatedWhileSuspended,
  kSharedBetweenQueues,
  kImpossibleTimestamps,
  kDeviceLost,
  kCount,
};

// Each session hears a note once. Any thread may call it.
void say(Note note);

}  // namespace framelens::vulkan
