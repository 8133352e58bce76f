// submit_loop FRAMES PASSES DRAWS: records and submits FRAMES command buffers, each of PASSES
// passes with DRAWS draws, and waits for them as a game does, a few frames later.
//
// submit_loop held: the same while the GPU is held back, so that any wait for it would never end.
#include <array>
#include <string_view>

#include "canvas.h"
#include "timing.h"

namespace {

constexpr size_t kFramesInFlight = 3;
constexpr int kWarmUpFrames = 50;

struct Frame {
  VkCommandBuffer commands;
  VkFence fence;
};

void record(const Canvas& canvas, VkCommandBuffer commands, int64_t passes, int64_t draws) {
  for (int64_t pass = 0; pass < passes; ++pass) {
    canvas.begin(commands, 1);
    canvas.aim(commands, 1, 1);
    for (int64_t draw = 0; draw < draws; ++draw) vkCmdDraw(commands, 3, 1, 0, 0);
    canvas.end(commands);
  }
  end(commands);
}

int run_frames(Gpu& gpu, const Canvas& canvas, int64_t count, int64_t passes, int64_t draws) {
  std::array<Frame, kFramesInFlight> frames{};
  for (Frame& frame : frames) {
    frame.commands = end(gpu.begin());
    const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr,
                                 VK_FENCE_CREATE_SIGNALED_BIT};
    check(vkCreateFence(gpu.device, &info, nullptr, &frame.fence));
  }
  const auto run = [&](int64_t times) {
    for (int64_t index = 0; index < times; ++index) {
      const Frame& frame = frames[index % kFramesInFlight];
      check(vkWaitForFences(gpu.device, 1, &frame.fence, VK_TRUE, UINT64_MAX));
      check(vkResetFences(gpu.device, 1, &frame.fence));
      const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                          VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
      check(vkBeginCommandBuffer(frame.commands, &info));
      record(canvas, frame.commands, passes, draws);
      gpu.submit({frame.commands}, frame.fence);
    }
  };
  run(kWarmUpFrames);
  const int status = measure([&] { run(count); });
  check(vkDeviceWaitIdle(gpu.device));
  for (const Frame& frame : frames) vkDestroyFence(gpu.device, frame.fence, nullptr);
  return status;
}

int run_held(Gpu& gpu, const Canvas& canvas) {
  constexpr int kSubmits = 1000;
  const VkSemaphoreTypeCreateInfo timeline{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                           VK_SEMAPHORE_TYPE_TIMELINE};
  const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline};
  VkSemaphore gate{};
  check(vkCreateSemaphore(gpu.device, &info, nullptr, &gate));
  const VkSemaphoreSubmitInfo opened{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, gate, 1,
                                     VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
  const VkSubmitInfo2 hold{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &opened};
  check(vkQueueSubmit2(gpu.queue, 1, &hold, VK_NULL_HANDLE));

  const int64_t start_ns = cpu_ns(CLOCK_MONOTONIC);
  for (int submit = 0; submit < kSubmits; ++submit) {
    VkCommandBuffer commands = gpu.begin();
    record(canvas, commands, 1, 1);
    gpu.submit({commands});
  }
  const int64_t wall_ns = cpu_ns(CLOCK_MONOTONIC) - start_ns;

  const VkSemaphoreSignalInfo open{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, gate, 1};
  check(vkSignalSemaphore(gpu.device, &open));
  check(vkDeviceWaitIdle(gpu.device));
  vkDestroySemaphore(gpu.device, gate, nullptr);
  std::printf("{\"submit_ns\": %ld}\n", wall_ns / kSubmits);
  return 0;
}

}  // namespace

int main(int count, char** words) {
  Gpu gpu;
  const Canvas canvas(gpu, {});
  if (count == 2 && std::string_view(words[1]) == "held") return run_held(gpu, canvas);
  if (count != 4) return 2;
  const auto number = [&](int index) { return std::strtoll(words[index], nullptr, 10); };
  return run_frames(gpu, canvas, number(1), number(2), number(3));
}
