#include "model/frames.h"

#include <algorithm>
#include <unordered_set>

namespace framelens::model {
namespace {

// Threads that mark frames at once may stamp them out of order, so a frame follows a loss only if
// the number before its own is nowhere in the series. After an exec the numbers start again, and
// what came between is unknown too.
void find_losses(FrameSeries& series) {
  std::unordered_set<uint64_t> present;
  for (const FrameEnd& end : series.ends) present.insert(end.sequence);
  for (size_t i = 1; i < series.ends.size(); ++i) {
    const uint64_t sequence = series.ends[i].sequence;
    const bool restarts = sequence == 0;
    if (restarts || (sequence > series.ends[i - 1].sequence && !present.contains(sequence - 1))) {
      series.after_loss.push_back(i);
    }
  }
}

}  // namespace

void arrange_frame_series(std::vector<FrameSeries>& all, const Gpu& gpu) {
  // Zink presents through Vulkan what the game has swapped through OpenGL.
  std::unordered_set<uint32_t> swapping;
  for (const FrameSeries& series : all) {
    if (series.origin == capture::FrameOrigin::kGlSwap) swapping.insert(series.pid);
  }
  std::erase_if(all, [&](const FrameSeries& series) {
    return series.origin == capture::FrameOrigin::kVulkanPresent && swapping.contains(series.pid) &&
           std::ranges::all_of(gpu.queues, [&](const GpuQueue& queue) {
             return queue.pid != series.pid || queue.api != capture::GpuApi::kVulkan;
           });
  });
  for (FrameSeries& series : all) find_losses(series);
  // The longest, but a game's own marks win over the presents that they go with.
  const auto weight = [](const FrameSeries& series) {
    return series.ends.size() * (series.origin == capture::FrameOrigin::kSdk ? 2 : 1);
  };
  std::stable_sort(all.begin(), all.end(), [&](const FrameSeries& a, const FrameSeries& b) {
    return weight(a) > weight(b);
  });
}

std::vector<Frame> frames_of(const Capture& capture, const FrameSeries& series) {
  std::vector<GpuSubmit> submits;
  std::copy_if(capture.gpu.submits.begin(), capture.gpu.submits.end(), std::back_inserter(submits),
               [&](const GpuSubmit& submit) {
                 return capture.threads[submit.thread].pid == series.pid &&
                        capture.gpu.queues[submit.queue].timed;
               });

  std::vector<Frame> frames;
  auto submit = submits.begin();
  int64_t start_ns = capture.time.start_ns;
  for (const FrameEnd& end : series.ends) {
    Frame frame{.time = {std::min(start_ns, end.time_ns), end.time_ns}, .thread = end.thread};
    std::vector<TimeRange> busy;
    bool known = !submits.empty();
    for (; submit != submits.end() && submit->time_ns < end.time_ns; ++submit) {
      known = known && submit->on_gpu;
      if (submit->on_gpu) busy.push_back(*submit->on_gpu);
      frame.gpu_trust = std::max(frame.gpu_trust, submit->trust);
    }
    if (known) frame.gpu_ns = covered_ns(std::move(busy));
    frames.push_back(frame);
    start_ns = end.time_ns;
  }
  for (const size_t index : series.after_loss) {
    frames[index].follows_loss = true;
    frames[index].gpu_ns.reset();
  }
  return frames;
}

}  // namespace framelens::model
