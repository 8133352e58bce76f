// What the test game needs of a graphics API.
#pragma once

#include <framelens/milestones.h>

#include <memory>
#include <string>

inline constexpr int kTargetSize = 256;

class Scene {
 public:
  virtual ~Scene() = default;

  virtual FramelensMilestones* create(const FramelensMilestoneOptions* options,
                                      const char** problem) = 0;
  // The command buffer that is being recorded. One is begun if need be.
  virtual VkCommandBuffer_T* commands() = 0;
  // `target` is plain, msaa (4 samples) or multiview (2 views).
  virtual void begin_pass(const std::string& target) = 0;
  // Covers a scissor rectangle, with a shader whose time grows with `rounds`.
  virtual void draw(int width, int height, int rounds) = 0;
  virtual void end_pass() = 0;
  virtual void submit() = 0;
  virtual void wait_until_idle() = 0;
  // Carries out a command that only this API has.
  virtual void special(const std::string& command, int number) = 0;
};

std::unique_ptr<Scene> make_vulkan_scene();
// `api` is core, compatibility or es.
std::unique_ptr<Scene> make_gl_scene(const std::string& api);

[[noreturn]] void fail(const std::string& why);
