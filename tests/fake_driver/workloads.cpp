// fake_driver_workloads NAME [NUMBER]: GPU work for what the fake driver offers.
//
// A pass is known by its width and a dispatch by its group count. Making a Gpu takes one submit,
// and so does its checksum.
// clang-format off
#include <xcb/xcb.h>
#include <vulkan/vulkan_core.h>
#include <vulkan/vulkan_xcb.h>
// clang-format on

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>
#include <thread>

#include "rig.h"

namespace {

constexpr VkCommandBufferUsageFlags kSimultaneous = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
constexpr VkPipelineStageFlags kAllStages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
constexpr int64_t kMillisecond = 1'000'000;

void sleep_until(int64_t time_ns) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(time_ns - now_ns()));
}

VkCommandBuffer dispatching(const Gpu& gpu, VkCommandBuffer commands, uint32_t groups) {
  gpu.dispatch(commands, groups);
  return end(commands);
}

struct Event {
  explicit Event(const Gpu& gpu) : device(gpu.device) {
    const VkEventCreateInfo info{.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    check(vkCreateEvent(device, &info, nullptr, &handle));
  }
  ~Event() { vkDestroyEvent(device, handle, nullptr); }

  // The GPU waits there for the CPU to set it.
  void record_wait(VkCommandBuffer commands) const {
    vkCmdWaitEvents(commands, 1, &handle, VK_PIPELINE_STAGE_HOST_BIT, kAllStages, 0, nullptr, 0,
                    nullptr, 0, nullptr);
  }

  VkDevice device;
  VkEvent handle{};
};

// Runs dispatch 1, holds the GPU for 20 ms or until `until_ns`, and runs dispatch 2. The CPU's
// clock thus bounds the work from both sides: dispatch 1 lies between "before" and "held", and
// dispatch 2 between "released" and "after".
void hold(const Gpu& gpu, int64_t until_ns = 0) {
  const Event held(gpu);
  const Event released(gpu);
  VkCommandBuffer commands = gpu.begin();
  gpu.dispatch(commands, 1);
  const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, "hold"};
  EXTENSION(gpu, vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
  barrier(commands);
  vkCmdSetEvent(commands, held.handle, kAllStages);
  released.record_wait(commands);
  EXTENSION(gpu, vkCmdEndDebugUtilsLabelEXT)(commands);
  dispatching(gpu, commands, 2);

  print("before", now_ns());
  gpu.submit({commands}, gpu.fence);
  while (vkGetEventStatus(gpu.device, held.handle) != VK_EVENT_SET) sleep_until(now_ns() + 100'000);
  print("held", now_ns());
  sleep_until(std::max(until_ns, now_ns() + 20 * kMillisecond));
  print("released", now_ns());
  check(vkSetEvent(gpu.device, released.handle));
  gpu.wait();
  print("after", now_ns());
}

// Holds the GPU twice before `time_ns`, once across it if the machine is fast enough, and twice
// after.
void holds(Gpu& gpu, int64_t time_ns) {
  hold(gpu);
  hold(gpu);
  sleep_until(time_ns - 200 * kMillisecond);
  hold(gpu, time_ns + 20 * kMillisecond);
  hold(gpu);
  hold(gpu);
}

// Holds the GPU briefly and often for some seconds, and then once for long.
void long_holds(Gpu& gpu, int64_t /*number*/) {
  for (const int64_t end_ns = now_ns() + 2300 * kMillisecond; now_ns() < end_ns;) {
    hold(gpu);
    sleep_until(now_ns() + 150 * kMillisecond);
  }
  hold(gpu);
  sleep_until(now_ns() + 100 * kMillisecond);
  hold(gpu, now_ns() + 1500 * kMillisecond);
}

// The fake clock as a game sees it: by a query that is fetched, and one that is copied.
void read_clock(Gpu& gpu, int64_t /*number*/) {
  const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                   VK_QUERY_TYPE_TIMESTAMP, 1};
  VkQueryPool pool{};
  check(vkCreateQueryPool(gpu.device, &info, nullptr, &pool));
  constexpr VkQueryResultFlags kFlags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
  VkCommandBuffer commands = gpu.begin();
  vkCmdResetQueryPool(commands, pool, 0, 1);
  vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
  vkCmdCopyQueryPoolResults(commands, pool, 0, 1, gpu.buffer, gpu.arguments_offset, 8, kFlags);
  barrier(commands);
  print("before", now_ns());
  gpu.run({end(commands)});
  print("after", now_ns());
  int64_t fetched = 0;
  check(vkGetQueryPoolResults(gpu.device, pool, 0, 1, 8, &fetched, 8, kFlags));
  print("fetched", fetched);
  print("copied", static_cast<int64_t>(uint64_t{gpu.arguments->y} << 32 | gpu.arguments->x));
  vkDestroyQueryPool(gpu.device, pool, nullptr);
}

// A thread for each queue runs 20 buffers there, on its own part of the image and the buffer.
void queues(Gpu& gpu, int64_t /*number*/) {
  const Painter painter(gpu);
  constexpr std::array<std::array<uint32_t, 2>, 6> kPlaces{
      {{0, 0}, {0, 1}, {1, 0}, {1, 1}, {2, 0}, {3, 0}}};
  std::mutex recording;  // For the Gpu's description of a pass.
  const auto work = [&](uint32_t number, uint32_t family, uint32_t index) {
    const Lane lane(gpu, family, index);
    for (int round = 0; round < 20; ++round) {
      VkCommandBuffer commands = lane.begin();
      vkCmdFillBuffer(commands, gpu.buffer, VkDeviceSize{1000 + number} * 256, 256, number);
      if (family != 2) {
        gpu.bind_shader(commands);
        vkCmdDispatchBase(commands, 10 * number, 0, 0, number, 1, 1);
        barrier(commands);
      }
      if (family == 0 || family == 3) {
        const std::lock_guard lock(recording);
        painter.paint(commands, number);
      }
      check(lane.submit(end(commands), round % 10 == 9));
      if (round % 10 == 9) check(lane.wait());
    }
  };
  print("before", now_ns());
  {
    std::array<std::jthread, kPlaces.size()> threads;
    for (uint32_t index = 0; index < threads.size(); ++index) {
      threads[index] = std::jthread(work, index + 1, kPlaces[index][0], kPlaces[index][1]);
    }
  }
  print("after", now_ns());
}

// One buffer runs on two queues in turn: ten times alone, then ten times without a wait between.
void moving_buffer(Gpu& gpu, int64_t /*number*/) {
  const Painter painter(gpu);
  const std::array<Lane, 2> lanes{{{gpu, 0, 0}, {gpu, 0, 1}}};
  VkCommandBuffer commands = lanes[0].begin(kSimultaneous);
  painter.paint(commands, 7);
  dispatching(gpu, commands, 1);
  for (int round = 0; round < 10; ++round) {
    print("before", now_ns());
    lanes[round % 2].run(commands);
    print("after", now_ns());
  }
  print("before", now_ns());
  for (int round = 0; round < 10; ++round) check(lanes[round % 2].submit(commands, round >= 8));
  for (const Lane& lane : lanes) check(lane.wait());
  print("after", now_ns());
}

// Three submits, each of a pass of 7 pixels and `dispatches` dispatches.
void frames(Gpu& gpu, int64_t dispatches) {
  const Painter painter(gpu);
  for (int round = 0; round < 3; ++round) {
    VkCommandBuffer commands = gpu.begin();
    painter.paint(commands, 7);
    for (int64_t count = 0; count < dispatches; ++count) gpu.dispatch(commands, 1);
    gpu.run({end(commands)});
  }
}

// Holds the GPU while it makes `submits` submits, and then waits once.
void runs_ahead(Gpu& gpu, int64_t submits) {
  const Painter painter(gpu);
  const Event released(gpu);
  VkCommandBuffer gate = gpu.begin();
  released.record_wait(gate);
  gpu.submit({end(gate)});
  VkCommandBuffer commands = gpu.begin(kSimultaneous);
  painter.paint(commands, 7);
  dispatching(gpu, commands, 1);
  for (int64_t round = 0; round < submits; ++round) gpu.submit({commands});
  check(vkSetEvent(gpu.device, released.handle));
  gpu.run({});
}

class Window {
 public:
  explicit Window(const Gpu& gpu) : gpu_(gpu), connection_(xcb_connect(nullptr, nullptr)) {
    const xcb_screen_t* screen = xcb_setup_roots_iterator(xcb_get_setup(connection_)).data;
    const xcb_window_t id = xcb_generate_id(connection_);
    xcb_create_window(connection_, XCB_COPY_FROM_PARENT, id, screen->root, 0, 0, 32, 32, 0,
                      XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, 0, nullptr);
    const VkXcbSurfaceCreateInfoKHR surface{VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR, nullptr,
                                            0, connection_, id};
    check(vkCreateXcbSurfaceKHR(gpu.instance, &surface, nullptr, &surface_));
    const VkSwapchainCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                        .surface = surface_,
                                        .minImageCount = 3,
                                        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                        .imageExtent = {32, 32},
                                        .imageArrayLayers = 1,
                                        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                        .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    check(vkCreateSwapchainKHR(gpu.device, &info, nullptr, &swapchain_));
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() {
    vkDestroySwapchainKHR(gpu_.device, swapchain_, nullptr);
    vkDestroySurfaceKHR(gpu_.instance, surface_, nullptr);
    xcb_disconnect(connection_);
  }

  // Shows an image as it is.
  VkResult present() const {
    uint32_t index = 0;
    check(vkAcquireNextImageKHR(gpu_.device, swapchain_, UINT64_MAX, {}, gpu_.fence, &index));
    gpu_.wait();
    const VkPresentInfoKHR info{
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 0, nullptr, 1, &swapchain_, &index};
    return vkQueuePresentKHR(gpu_.queue, &info);
  }

 private:
  const Gpu& gpu_;
  xcb_connection_t* connection_;
  VkSurfaceKHR surface_{};
  VkSwapchainKHR swapchain_{};
};

// Up to 20 frames on a device of its own. It stops at the first error, and makes no further call
// that could tell of it.
void play(uint32_t groups) {
  const Gpu gpu(true);
  const Lane lane(gpu, 0, 0);
  const Window window(gpu);
  const auto fails = [](const char* call, VkResult result) {
    if (result < VK_SUCCESS) print(call, result);
    return result < VK_SUCCESS;
  };
  for (int frame = 0; frame < 20; ++frame) {
    if (fails("submit", lane.submit(dispatching(gpu, lane.begin(), groups))) ||
        fails("wait", lane.wait()) || fails("present", window.present())) {
      return;
    }
  }
  check(vkDeviceWaitIdle(gpu.device));
}

void recovers(Gpu& /*gpu*/, int64_t /*number*/) {
  play(1);
  play(2);
}

// Five times over: a build, a trace of one ray, and larger traces of each kind.
void rays(Gpu& gpu, int64_t /*number*/) {
  const Painter painter(gpu);
  const VkPipelineShaderStageCreateInfo stage{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage = VK_SHADER_STAGE_RAYGEN_BIT_KHR,
      .module = painter.vertex_shader,
      .pName = "main"};
  const VkRayTracingPipelineCreateInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
      .stageCount = 1,
      .pStages = &stage,
      .layout = painter.layout};
  VkPipeline pipeline{};
  const auto create = EXTENSION(gpu, vkCreateRayTracingPipelinesKHR);
  check(create(gpu.device, {}, {}, 1, &info, nullptr, &pipeline));

  const VkAccelerationStructureGeometryKHR geometry{
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR};
  const VkAccelerationStructureBuildGeometryInfoKHR build{
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .geometryCount = 1,
      .pGeometries = &geometry};
  const VkAccelerationStructureBuildRangeInfoKHR range{.primitiveCount = 500};
  const auto* ranges = &range;
  const VkStridedDeviceAddressRegionKHR table{};
  VkCommandBuffer commands = gpu.begin();
  gpu.bind_shader(commands);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
  EXTENSION(gpu, vkCmdBuildAccelerationStructuresKHR)(commands, 1, &build, &ranges);
  EXTENSION(gpu, vkCmdTraceRaysKHR)(commands, &table, &table, &table, &table, 1, 1, 1);
  EXTENSION(gpu, vkCmdTraceRaysKHR)(commands, &table, &table, &table, &table, 30, 10, 2);
  EXTENSION(gpu, vkCmdTraceRaysIndirectKHR)(commands, &table, &table, &table, &table, 700);
  EXTENSION(gpu, vkCmdTraceRaysIndirect2KHR)(commands, 800);
  vkCmdDispatch(commands, 3, 1, 1);
  barrier(commands);
  end(commands);
  for (int round = 0; round < 5; ++round) gpu.run({commands});
  vkDestroyPipeline(gpu.device, pipeline, nullptr);
}

// Pass 3 has vertex draws only, pass 5 mesh draws only, and passes 7 and 9 both, in either order.
void meshes(Gpu& gpu, int64_t /*number*/) {
  const Painter vertices(gpu);
  const Painter mesh(gpu, VK_SHADER_STAGE_MESH_BIT_EXT);
  VkCommandBuffer commands = gpu.begin();
  for (const auto& [width, draws] :
       std::map<uint32_t, std::string_view>{{3, "v"}, {5, "mic"}, {7, "vmvivc"}, {9, "mv"}}) {
    vertices.begin_pass(commands, width);
    for (const char draw : draws) {
      (draw == 'v' ? vertices : mesh).bind(commands);
      VkBuffer any = gpu.buffer;
      if (draw == 'v') vkCmdDraw(commands, 3, 1, 0, 0);
      if (draw == 'm') EXTENSION(gpu, vkCmdDrawMeshTasksEXT)(commands, 1, 1, 1);
      if (draw == 'i') EXTENSION(gpu, vkCmdDrawMeshTasksIndirectEXT)(commands, any, 0, 1, 12);
      if (draw == 'c') {
        EXTENSION(gpu, vkCmdDrawMeshTasksIndirectCountEXT)(commands, any, 0, any, 0, 1, 12);
      }
    }
    vkCmdEndRenderPass(commands);
    barrier(commands);
  }
  gpu.run({end(commands)});
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string_view, void (*)(Gpu&, int64_t)> workloads{
      {"holds", holds},   {"long_holds", long_holds}, {"read_clock", read_clock},
      {"queues", queues}, {"frames", frames},         {"moving_buffer", moving_buffer},
      {"rays", rays},     {"recovers", recovers},     {"runs_ahead", runs_ahead},
      {"meshes", meshes}, {"tangle", tangle}};
  const char* name = count > 1 ? words[1] : "";
  Gpu gpu;
  if (const auto found = workloads.find(name); found != workloads.end()) {
    found->second(gpu, count > 2 ? std::strtoll(words[2], nullptr, 10) : 1);
  } else if (!make_mistake(gpu, name)) {
    std::fputs("usage: fake_driver_workloads NAME [NUMBER]\n", stderr);
    return 2;
  }
  print("checksum", static_cast<int64_t>(gpu.checksum() >> 1));
  return 0;
}
