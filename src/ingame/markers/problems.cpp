#include "ingame/markers/problems.h"

#include <array>
#include <atomic>

#include "ingame/gpu/reporting.h"

namespace framelens::markers {
namespace {

struct Sentence {
  Problem problem;
  const char* text;
};

constexpr std::array<Sentence, static_cast<size_t>(Problem::kCount)> kSentences{{
    {Problem::kNone, nullptr},
    {Problem::kBadOptions,
     "There are no milestones, because their FramelensMilestoneOptions has a wrong size or a value "
     "that this library does not accept. Zero it, set its size, and keep to the header's limits."},
    {Problem::kBadQueue,
     "There are no milestones, because their FramelensVulkanQueue is missing or has a wrong size, "
     "an unknown flag or a null field. Zero it, and set its size, loader and handles."},
    {Problem::kNoSuchFamily,
     "There are no milestones, because the Vulkan device has no such queue family. Pass the family "
     "of the queue that runs the commands."},
    {Problem::kNoQueryCopies,
     "There are no milestones on a transfer-only or video queue, which cannot copy query results. "
     "Place them on a graphics or compute queue."},
    {Problem::kNoContext,
     "There are no milestones, because no OpenGL context was current when they were created. Make "
     "one current first."},
    {Problem::kMissingFunction,
     "There are no milestones, because their loader is null or did not find a core function. Pass "
     "vkGetInstanceProcAddr, or the GetProcAddress of the library that made the OpenGL context."},
    {Problem::kNoTimestamps,
     "There are no milestones, because the device has no timestamps. Use "
     "FRAMELENS_METHOD_AUTOMATIC, which then polls."},
    {Problem::kNoOcclusionQueries,
     "There are no milestones, because polling needs occlusion queries. Use a graphics queue, "
     "OpenGL 1.5 or OpenGL ES 3.0."},
    {Problem::kOutOfMemory,
     "There are no milestones, because there was no memory for their queries. Lower max_milestones "
     "or max_frames."},
    {Problem::kBuiltWithoutApi,
     "There are no milestones, because the SDK was built without this API's headers. Install those "
     "of Vulkan or OpenGL, and build it again."},
    {Problem::kNoCommands,
     "A call for Vulkan milestones was ignored, because its command buffer was null. Pass the one "
     "that is being recorded."},
    {Problem::kBadPlace,
     "A milestone was left out, because of its place. Pass FRAMELENS_OUTSIDE_PASS, "
     "FRAMELENS_INSIDE_PASS, or FRAMELENS_INSIDE_MULTIVIEW_PASS with 1 to 32 views."},
    {Problem::kBadSamples,
     "A milestone has no pixel count, because of its number of samples. Pass the target's: 1 "
     "without multisampling, and at most 64."},
    {Problem::kNoFrame,
     "A call for milestones was ignored, because no frame was open. Call "
     "framelens_milestones_begin_frame first."},
    {Problem::kFrameNotEnded,
     "A frame's milestones were left out, because it was never ended. Call "
     "framelens_milestones_end_frame before the next begins."},
    {Problem::kInsideBracket,
     "A milestone was left out, because it lay inside a pixel bracket, and occlusion queries do "
     "not nest. Call framelens_milestones_end_pixels first."},
    {Problem::kBracketNotBegun,
     "A milestone was left out, because it ended a pixel bracket that had not begun. Call "
     "framelens_milestones_begin_pixels first."},
    {Problem::kBracketNotEnded,
     "A milestone was left out, because its pixel bracket was still open at the end of the frame. "
     "Call framelens_milestones_end_pixels."},
    {Problem::kBracketElsewhere,
     "The end of a milestone's pixel bracket was ignored. Put it in the command buffer in which "
     "the bracket began."},
    {Problem::kTooManyMilestones,
     "Some milestones were left out, because their frame had too many. Raise max_milestones."},
    {Problem::kTooManyFrames,
     "Some frames have no milestones, because the GPU had not finished the earlier ones. Unless "
     "those were never submitted or the device is lost, raise max_frames."},
    {Problem::kNoPreciseOcclusion,
     "Milestones have no pixel counts. Create the Vulkan device with occlusionQueryPrecise, and "
     "set FRAMELENS_VULKAN_PRECISE_OCCLUSION."},
    {Problem::kNoPixelCounts,
     "Milestones have no pixel counts, because OpenGL ES and compute queues cannot count samples. "
     "Use desktop OpenGL, or a Vulkan graphics queue."},
    {Problem::kGamesQuery,
     "A milestone has no pixel count or no polled time of its own, because an occlusion query of "
     "the game's was active, and they do not nest. Place it outside that query."},
    {Problem::kNeverRan,
     "Some milestones were left out, because the GPU did not finish their frame: it was not "
     "submitted, the device was lost, or the set was destroyed first."},
    {Problem::kBadTimestamp,
     "Some milestones have no time, because their timestamps are missing, out of order or "
     "impossible. Submit every command buffer of a frame, in the order of its markers."},
    {Problem::kWaitRanOut,
     "Some milestones have no time, because the GPU had not reached them when the wait ran out. "
     "Submit the frame, then call framelens_milestones_collect; or raise max_wait_us."},
}};

constexpr bool is_in_order() {
  for (size_t i = 0; i < kSentences.size(); ++i) {
    if (static_cast<size_t>(kSentences[i].problem) != i) return false;
  }
  return true;
}
static_assert(is_in_order());

constinit std::array<std::atomic<uint64_t>, kSentences.size()> told_in_epoch{};

}  // namespace

const char* text_of(Problem problem) { return kSentences[static_cast<size_t>(problem)].text; }

void tell_sessions(Problem problem) {
  if (problem == Problem::kNone) return;
  gpu::say_once(told_in_epoch[static_cast<size_t>(problem)], text_of(problem));
}

}  // namespace framelens::markers
