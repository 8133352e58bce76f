// Draws frames: moves the sparks, then renders the shadow map, the lit scene and the final image.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "gpu.h"
#include "passes.h"
#include "scene.h"
#include "swapchain.h"
#include "window.h"

namespace example {

class Renderer {
 public:
  Renderer(const Window& window, size_t most_boxes);
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  ~Renderer();

  // Presents exactly one frame.
  void draw(std::span<const Box> boxes, float time_s);

 private:
  // The CPU fills one of these while the GPU works on the other.
  struct Frame {
    VkCommandBuffer commands;
    Buffer boxes;
    uint32_t box_count;
    Owned<VkSemaphore> image_available;
    Owned<VkFence> finished;
  };

  // What depends on the window's size.
  struct Screen {
    Screen(const Gpu& gpu, const Passes& passes, VkExtent2D size);

    VkExtent2D window_size;
    Swapchain swapchain;
    Image color;
    Image depth;
    Owned<VkFramebuffer> framebuffer;
  };

  void create_frames(size_t most_boxes);
  void create_descriptors();
  void bind_image(Binding binding, const Image& image, VkSampler sampler) const;
  void fit_to_window();

  void record(const Frame& frame, const Swapchain::Target& target, float time_s) const;
  void record_sparks(VkCommandBuffer commands) const;
  void mark(VkCommandBuffer commands, const char* name) const;
  void submit(const Frame& frame, const Swapchain::Target& target) const;

  const Window& window_;
  Gpu gpu_;
  Owned<FramelensMilestones*> milestones_ = gpu_.make_milestones();
  Passes passes_;
  Buffer sparks_;
  Image shadow_map_;
  Owned<VkFramebuffer> shadow_framebuffer_;
  Owned<VkSampler> shadow_sampler_;
  Owned<VkSampler> scene_sampler_;
  Owned<VkDescriptorPool> descriptor_pool_;
  VkDescriptorSet descriptors_{};
  Owned<VkCommandPool> command_pool_;
  std::array<Frame, 2> frames_{};
  size_t frames_drawn_ = 0;
  std::optional<Screen> screen_;
};

}  // namespace example
