// What the fake driver's workloads need beyond a Gpu. In this program, every Gpu is made with all
// the queues of its device, and with ray tracing and mesh shaders if it has them.
#pragma once

#include "gpu.h"

void print(const char* name, int64_t value);
int64_t now_ns();

// A queue, with a pool and a fence of its own.
class Lane {
 public:
  Lane(const Gpu& gpu, uint32_t family, uint32_t index);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane();

  VkCommandBuffer begin(VkCommandBufferUsageFlags usage = 0) const {
    return gpu_.begin(usage, pool_);
  }
  VkResult submit(VkCommandBuffer commands, bool with_fence = true) const;
  VkResult wait() const;
  void run(VkCommandBuffer commands) const;

 private:
  const Gpu& gpu_;
  VkQueue queue_{};
  VkCommandPool pool_{};
  VkFence fence_{};
};

inline constexpr VkFormat kImageFormat = VK_FORMAT_R8G8B8A8_UNORM;

// Draws triangles that each cover the whole of a pass.
class Painter {
 public:
  explicit Painter(Gpu& gpu, VkShaderStageFlagBits first_stage = VK_SHADER_STAGE_VERTEX_BIT)
      : Painter(gpu, gpu.pass, first_stage) {}
  // For dynamic rendering if `pass` is null.
  Painter(Gpu& gpu, VkRenderPass pass, VkShaderStageFlagBits first_stage);
  Painter(const Painter&) = delete;
  Painter& operator=(const Painter&) = delete;
  ~Painter();

  // Begins a pass of `width` pixels, and binds the pipeline.
  void begin_pass(VkCommandBuffer commands, uint32_t width) const;
  void bind(VkCommandBuffer commands) const;
  // A whole pass, with one draw of one triangle.
  void paint(VkCommandBuffer commands, uint32_t width) const;

  VkShaderModule vertex_shader{};
  VkPipelineLayout layout{};

 private:
  Gpu& gpu_;
  VkPipeline pipeline_{};
};

// Runs a random but valid mix of passes, secondary buffers, labels and repeats. It prints "pass
// WIDTH DRAWS PIXELS" or "dispatch GROUPS" for each that it submits, in order.
void tangle(Gpu& gpu, int64_t seed);

// Makes one of the mistakes that the fake driver must report. False if there is none of that name.
bool make_mistake(Gpu& gpu, const char* name);
