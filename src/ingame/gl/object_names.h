// Names framebuffers and programs. Asking a threaded driver anything makes the game wait for that
// thread, so the answers are kept until a call of the game's may have changed them.
#pragma once

#include <string>
#include <unordered_map>

#include "ingame/gl/driver.h"

namespace framelens::gl {

struct ObjectName {
  std::string text;
  bool by_game = false;
};

struct Target {
  GLuint framebuffer = 0;
  ObjectName name;
  uint32_t samples_per_pixel = 1;
};

class ObjectNames {
 public:
  struct Size {
    GLint width = 0;
    GLint height = 0;
  };

  explicit ObjectNames(const Driver& gl) : gl_(gl) {}

  // Each result lasts until the next call.
  const Target& draw_target();
  const ObjectName& current_program();

  GLuint bound() const { return bound_; }
  void bind(GLuint framebuffer) { bound_ = framebuffer; }
  void forget(GLuint framebuffer) { targets_.erase(framebuffer); }
  void forget_framebuffers() { targets_.clear(); }
  // Programs are shared, so this reaches every context.
  static void forget_programs();

  // The game has given a size to the texture or renderbuffer that is bound to `target`.
  void note_size(GLenum target, Size size);

 private:
  GLint ask(GLenum attachment, GLenum what) const;
  ObjectName label_of(GLenum type, GLuint name) const;
  Size size_of(GLenum attachment) const;
  std::string format_of(GLenum attachment) const;
  std::string describe(GLuint framebuffer, uint32_t samples) const;

  const Driver& gl_;
  GLuint bound_ = 0;
  std::unordered_map<GLuint, Target> targets_;
  std::unordered_map<GLuint, ObjectName> programs_;
  uint64_t programs_generation_ = 0;
  // Only where the driver cannot be asked without binding the image.
  std::unordered_map<GLuint, Size> texture_sizes_;
  std::unordered_map<GLuint, Size> renderbuffer_sizes_;
};

}  // namespace framelens::gl
