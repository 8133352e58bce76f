#include "ingame/vulkan/notes.h"

#include <array>
#include <atomic>
#include <string_view>

#include "ingame/gpu/reporting.h"

namespace framelens::vulkan {
namespace {

constinit std::array<std::atomic<uint64_t>, static_cast<size_t>(Note::kCount)> said_in_epoch{};

std::string_view text_on_shaders(Note note) {
  switch (note) {
    case Note::kNoShaderCounters:
      return "Some shaders are not profiled, because the GPU had no memory for their counters. "
             "Choose fewer with --shader-profile=GLOB.";
    case Note::kShadersNotRewritten:
      return "Some shaders are not profiled, because the recorder did not answer within a minute, "
             "or the game could not share memory with it.";
    case Note::kShadersWithoutCode:
      return "Some shaders are not profiled, because the game gave identifiers or binaries in "
             "place "
             "of SPIR-V. Turn off its shader cache, and the driver's.";
    case Note::kRayShadersNotProfiled:
      return "Ray-tracing shaders are not profiled.";
    default:
      return {};
  }
}

std::string_view text_of(Note note) {
  switch (note) {
    case Note::kOutOfMemory:
      return "Some GPU work is not timed or counted, because there was no memory for its queries.";
    case Note::kNoTimestamps:
      return "Work on one queue is not timed, because the driver has no timestamps there.";
    case Note::kNoQueryCopies:
      return "Work on transfer-only and video queues is not timed, because they cannot copy "
             "timestamps. Submit it to a graphics or compute queue to see it.";
    case Note::kDeviceGroup:
      return "Work on a device made of several GPUs is not timed. Run the game on one GPU.";
    case Note::kProtected:
      return "Protected submits are not timed, because Vulkan allows no queries in them.";
    case Note::kTooManyInFlight:
      return "Some submits are not timed, because thousands were waiting on one queue at once.";
    case Note::kRecordedEarlier:
      return "Passes and dispatches are missing from command buffers that the game recorded "
             "before profiling began. Start the game with framelens record.";
    case Note::kRepeatedWhileSuspended:
      return "Some passes and dispatches are not timed, because their command buffer ran again "
             "while a render pass was suspended, when no timestamps can be saved.";
    case Note::kSharedBetweenQueues:
      return "A simultaneous-use command buffer ran on several queues. Where those runs overlap, "
             "its work may be missing, or have the times and counts of the other run.";
    case Note::kImpossibleTimestamps:
      return "Some GPU work is left out, because the driver gave it impossible timestamps.";
    case Note::kDeviceLost:
      return "The Vulkan device was lost, and with it the times of unfinished work.";
    case Note::kUnbalancedLabels:
      return "Dozens of debug labels were left open between submits, and were dropped. End each "
             "label that the game begins.";
    case Note::kLabelAmongSecondaries:
      return "Some labels have no time, because they lie in a subpass that allows only secondary "
             "command buffers. Begin and end them in those buffers.";
    case Note::kSimultaneousInPass:
      return "Some passes have no counts, and the labels and draws in them no times, because a "
             "simultaneous-use command buffer begins inside a pass, where queries cannot be reset "
             "between its runs. Record that buffer without the flag.";
    case Note::kNoPreciseOcclusion:
      return "Pixels are not counted, because the device lacks occlusionQueryPrecise.";
    case Note::kNoStatistics:
      return "Vertices and shader invocations are not counted, because the device lacks "
             "pipelineStatisticsQuery.";
    case Note::kGameCountsPixels:
      return "Pixels are not counted for work that draws within an occlusion query of the game's. "
             "Record with --gpu-counts draws to count the other draws.";
    case Note::kGameCountsStatistics:
      return "Vertices and shader invocations are not counted for work within a statistics query "
             "of the game's. Record with --gpu-counts draws to count the other draws.";
    case Note::kMeshStatistics:
      return "Vertices and shader invocations are not counted for work with mesh shaders or "
             "generated draws, during which Vulkan forbids those statistics.";
    case Note::kNoComputeQueries:
      return "The invocations of indirect dispatches are not counted, because that can crash this "
             "lavapipe. Use one of Mesa 24 or later.";
    case Note::kConditionalDispatch:
      return "The invocations of conditional dispatches are not counted, because a driver may "
             "count "
             "those that it skips, as NVIDIA's does. Go by their times.";
    case Note::kNoAttachments:
      return "Pixels are not counted in passes without attachments, whose samples per pixel are "
             "unknown. Go by fragment_invocations there.";
    case Note::kPipelinesLost:
      return "Some shaders or pipelines are missing, because the recorder fell 128 MiB behind or "
             "the game could not share memory with it. Raise ulimit -n, -v and -f.";
    default:
      return text_on_shaders(note);
  }
}

}  // namespace

void say(Note note) { gpu::say_once(said_in_epoch[static_cast<size_t>(note)], text_of(note)); }

}  // namespace framelens::vulkan
