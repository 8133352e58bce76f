// Misuses of queries, which show that the fake driver's checks can fail.
#include <functional>
#include <map>
#include <string_view>

#include "rig.h"

namespace {

constexpr VkPipelineStageFlagBits kStage = VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
constexpr uint32_t kCompute = 1;
constexpr uint32_t kTransfer = 2;
constexpr uint32_t kUntimed = 3;

// One command buffer and a pool of two queries.
struct Scene {
  Scene(Gpu& on, uint32_t family, VkQueryType type)
      : gpu(on), lane(on, family, 0), commands(lane.begin()) {
    const VkQueryPoolCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = type,
        .queryCount = 2,
        .pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT};
    check(vkCreateQueryPool(gpu.device, &info, nullptr, &pool));
  }
  ~Scene() { vkDestroyQueryPool(gpu.device, pool, nullptr); }

  void reset(uint32_t count = 2) const { vkCmdResetQueryPool(commands, pool, 0, count); }
  void stamp() const { vkCmdWriteTimestamp(commands, kStage, pool, 0); }
  void begin(uint32_t index = 0) const { vkCmdBeginQuery(commands, pool, index, 0); }
  void copy() const {
    vkCmdCopyQueryPoolResults(commands, pool, 0, 1, gpu.buffer, 0, 8,
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  }
  void begin_pass(bool multiview = false) const {
    const VkRenderPassBeginInfo info = gpu.pass_info(1, multiview);
    vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
  }
  void render(VkRenderingFlags flags) const {
    const VkRenderingInfo info = gpu.rendering_info(1, flags);
    vkCmdBeginRendering(commands, &info);
    vkCmdEndRendering(commands);
  }
  void run() const { lane.run(end(commands)); }

  Gpu& gpu;
  Lane lane;
  VkCommandBuffer commands;
  VkQueryPool pool{};
};

// The buffer is right the first time that it runs.
void no_second_reset(const Scene& scene) {
  scene.reset();
  scene.run();
  VkCommandBuffer commands = scene.lane.begin();
  vkCmdWriteTimestamp(commands, kStage, scene.pool, 0);
  scene.lane.run(end(commands));
  scene.lane.run(commands);
}

void no_reset_for_second_view(const Scene& scene) {
  scene.reset(1);
  scene.begin_pass(true);
  scene.stamp();
  vkCmdEndRenderPass(scene.commands);
  scene.run();
}

void read_unwritten(const Scene& scene) {
  scene.reset();
  scene.copy();
  scene.run();
}

void stamp_while_suspended(const Scene& scene) {
  scene.reset();
  scene.render(VK_RENDERING_SUSPENDING_BIT);
  scene.stamp();
  scene.render(VK_RENDERING_RESUMING_BIT);
  scene.run();
}

void reset_in_pass(const Scene& scene) {
  scene.begin_pass();
  scene.reset();
}

void outlast_pass(const Scene& scene) {
  scene.begin_pass();
  scene.begin();
  vkCmdEndRenderPass(scene.commands);
}

void nest(const Scene& scene) {
  scene.begin(0);
  scene.begin(1);
}

void count_mesh_vertices(const Scene& scene) {
  scene.begin();
  EXTENSION(scene.gpu, vkCmdDrawMeshTasksEXT)(scene.commands, 1, 1, 1);
}

void precise(const Scene& scene) {
  vkCmdBeginQuery(scene.commands, scene.pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
}

void wrong_queue(const Scene& scene) { scene.gpu.run({end(scene.commands)}); }
void leak(Scene& scene) { scene.pool = VK_NULL_HANDLE; }
void reset(const Scene& scene) { scene.reset(); }
void begin(const Scene& scene) { scene.begin(); }

struct Mistake {
  std::function<void(Scene&)> make;
  uint32_t family = 0;
  VkQueryType type = VK_QUERY_TYPE_TIMESTAMP;
};

}  // namespace

bool make_mistake(Gpu& gpu, const char* name) {
  constexpr VkQueryType kOcclusion = VK_QUERY_TYPE_OCCLUSION;
  constexpr VkQueryType kStatistics = VK_QUERY_TYPE_PIPELINE_STATISTICS;
  const std::map<std::string_view, Mistake> mistakes{
      {"no_second_reset", {no_second_reset}},
      {"no_reset_for_second_view", {no_reset_for_second_view}},
      {"read_unwritten", {read_unwritten}},
      {"stamp_while_suspended", {stamp_while_suspended}},
      {"reset_in_pass", {reset_in_pass}},
      {"outlast_pass", {outlast_pass, 0, kOcclusion}},
      {"nest", {nest, 0, kOcclusion}},
      {"precise", {precise, 0, kOcclusion}},
      {"count_mesh_vertices", {count_mesh_vertices, 0, kStatistics}},
      {"wrong_queue", {wrong_queue, kCompute}},
      {"occlusion_on_compute", {begin, kCompute, kOcclusion}},
      {"statistics_on_compute", {begin, kCompute, kStatistics}},
      {"reset_on_transfer", {reset, kTransfer}},
      {"copy_on_transfer", {&Scene::copy, kTransfer}},
      {"stamp_without_timestamps", {&Scene::stamp, kUntimed}},
      {"leak", {leak}}};
  const auto found = mistakes.find(name);
  if (found == mistakes.end()) return false;
  Scene scene(gpu, found->second.family, found->second.type);
  found->second.make(scene);
  return true;
}
