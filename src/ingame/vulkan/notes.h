// What the layer tells the user about work that it cannot time or count.
#pragma once

namespace framelens::vulkan {

enum class Note {
  kOutOfMemory,
  kNoTimestamps,
  kNoQueryCopies,
  kDeviceGroup,
  kProtected,
  kTooManyInFlight,
  kRecordedEarlier,
  kRepeatedWhileSuspended,
  kSharedBetweenQueues,
  kImpossibleTimestamps,
  kDeviceLost,
  kUnbalancedLabels,
  kLabelAmongSecondaries,
  kSimultaneousInPass,
  kNoPreciseOcclusion,
  kNoStatistics,
  kGameCountsPixels,
  kGameCountsStatistics,
  kMeshStatistics,
  kNoComputeQueries,
  kConditionalDispatch,
  kNoAttachments,
  kPipelinesLost,
  kNoShaderCounters,
  kShadersNotRewritten,
  kShadersWithoutCode,
  kRayShadersNotProfiled,
  kCount,
};

// Each session hears a note once. Any thread may call it.
void say(Note note);

}  // namespace framelens::vulkan
