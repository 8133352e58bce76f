// Ray tracing and mesh shaders. A trace or a build only takes time, and prints its arguments. A
// mesh shader is really a vertex shader, and each of its groups draws one triangle.
#include <cinttypes>
#include <cstdio>

#include "driver.h"
#include "shader.h"

namespace fake {
namespace {

using Region = const VkStridedDeviceAddressRegionKHR*;

// Not allowed during a mesh draw (VUID-vkCmdDrawMeshTasksEXT-pipelineStatistics-07076): every
// statistic up to tessellation's, but for the fragment shader's.
constexpr VkQueryPipelineStatisticFlags kVertexStatistics =
    (VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT - 1) &
    ~VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT;

void stand_in(VkCommandBuffer commands, const char* name, uint64_t amount) {
  std::printf("%s %" PRIu64 "\n", name, amount);
  require_family(device_of(commands).buffers[commands], VK_QUEUE_COMPUTE_BIT, name);
  record_shader(commands, static_cast<uint32_t>(amount), {.busy_rounds = 2000});
}

void trace(VkCommandBuffer commands, Region /*generation*/, Region /*miss*/, Region /*hit*/,
           Region /*callable*/, uint32_t width, uint32_t height, uint32_t depth) {
  stand_in(commands, "vkCmdTraceRaysKHR", uint64_t{width} * height * depth);
}

// The address stands for the number of rays.
void trace_indirect(VkCommandBuffer commands, Region /*generation*/, Region /*miss*/,
                    Region /*hit*/, Region /*callable*/, VkDeviceAddress address) {
  stand_in(commands, "vkCmdTraceRaysIndirectKHR", address);
}

void trace_indirect2(VkCommandBuffer commands, VkDeviceAddress address) {
  stand_in(commands, "vkCmdTraceRaysIndirect2KHR", address);
}

void build(VkCommandBuffer commands, uint32_t /*count*/,
           const VkAccelerationStructureBuildGeometryInfoKHR* /*infos*/,
           const VkAccelerationStructureBuildRangeInfoKHR* const* ranges) {
  stand_in(commands, "vkCmdBuildAccelerationStructuresKHR", ranges[0]->primitiveCount);
}

VkResult create_ray_pipelines(VkDevice handle, VkDeferredOperationKHR /*operation*/,
                              VkPipelineCache /*cache*/, uint32_t count,
                              const VkRayTracingPipelineCreateInfoKHR* /*infos*/,
                              const VkAllocationCallbacks* /*allocator*/, VkPipeline* out) {
  for (VkPipeline& pipeline : std::span(out, count)) pipeline = make_pipeline(device_of(handle));
  return VK_SUCCESS;
}

void bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
  if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR) return;
  Device& device = device_of(commands);
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) device.buffers[commands].compute_pipeline = pipeline;
  NEXT(device, vkCmdBindPipeline)(commands, point, pipeline);
}

VkResult create_graphics_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                   const VkGraphicsPipelineCreateInfo* infos,
                                   const VkAllocationCallbacks* allocator, VkPipeline* out) {
  std::vector edited(infos, infos + count);
  std::deque<std::vector<VkPipelineShaderStageCreateInfo>> stages;
  for (VkGraphicsPipelineCreateInfo& info : edited) {
    for (auto& stage : stages.emplace_back(info.pStages, info.pStages + info.stageCount)) {
      if (stage.stage == VK_SHADER_STAGE_MESH_BIT_EXT) stage.stage = VK_SHADER_STAGE_VERTEX_BIT;
    }
    info.pStages = stages.back().data();
  }
  return NEXT(device_of(handle), vkCreateGraphicsPipelines)(handle, cache, count, edited.data(),
                                                            allocator, out);
}

void draw_mesh(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  Device& device = device_of(commands);
  for (const ActiveQuery& query : device.buffers[commands].active) {
    if ((query.kind.statistics & kVertexStatistics) == 0) continue;
    misuse("a query of vertex statistics is active during a mesh draw");
  }
  NEXT(device, vkCmdDraw)(commands, 3, x * y * z, 0, 0);
}

// These draw one group, whatever their buffers hold.
constexpr auto kDrawOneGroup = [](VkCommandBuffer commands, auto... /*arguments*/) {
  draw_mesh(commands, 1, 1, 1);
};

}  // namespace

Hooks stand_in_hooks() {
  constexpr std::string_view kRays = "VK_KHR_ray_tracing_pipeline";
  constexpr std::string_view kMeshes = "VK_EXT_mesh_shader";
  return {PROVIDE(kRays, vkCmdTraceRaysKHR, trace),
          PROVIDE(kRays, vkCmdTraceRaysIndirectKHR, trace_indirect),
          PROVIDE(kRays, vkCreateRayTracingPipelinesKHR, create_ray_pipelines),
          PROVIDE("VK_KHR_ray_tracing_maintenance1", vkCmdTraceRaysIndirect2KHR, trace_indirect2),
          PROVIDE("VK_KHR_acceleration_structure", vkCmdBuildAccelerationStructuresKHR, build),
          PROVIDE(kMeshes, vkCmdDrawMeshTasksEXT, draw_mesh),
          PROVIDE(kMeshes, vkCmdDrawMeshTasksIndirectEXT, kDrawOneGroup),
          PROVIDE(kMeshes, vkCmdDrawMeshTasksIndirectCountEXT, kDrawOneGroup),
          HOOK(vkCmdBindPipeline, bind_pipeline),
          HOOK(vkCreateGraphicsPipelines, create_graphics_pipelines)};
}

}  // namespace fake
