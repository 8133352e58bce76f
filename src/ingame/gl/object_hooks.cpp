// The calls that change which framebuffer is drawn to, or what it is called.
#include <span>

#include "ingame/gl/hooks.h"

namespace framelens::gl {
namespace {

bool is_for_drawing(GLenum target) {
  return target == GL_FRAMEBUFFER || target == GL_DRAW_FRAMEBUFFER;
}

void change_attachment(Context& context, GLuint framebuffer) {
  context.names().forget(framebuffer);
  if (framebuffer == context.names().bound()) context.retarget();
}

void bind_framebuffer(GLenum target, GLuint framebuffer) {
  const Call call;
  Context* context = call.context();
  if (context != nullptr && context->overlay() != nullptr)
    context->overlay()->yield_framebuffer(framebuffer);
  call.forward(target, framebuffer);
  if (context != nullptr && is_for_drawing(target)) context->names().bind(framebuffer);
}

void delete_framebuffers(GLsizei count, const GLuint* framebuffers) {
  const Call call;
  call.forward(count, framebuffers);
  Context* context = call.context();
  if (context == nullptr || count < 0 || framebuffers == nullptr) return;
  for (const GLuint framebuffer : std::span(framebuffers, count)) {
    if (framebuffer == 0) continue;
    if (Overlay* overlay = context->overlay()) overlay->yield_framebuffer(framebuffer);
    change_attachment(*context, framebuffer);
    if (framebuffer == context->names().bound()) context->names().bind(0);
  }
}

struct Attaches {
  template <typename Result>
  static void run(const Call& call, GLenum target, auto... arguments) {
    call.forward(target, arguments...);
    call.with_context([&](Context& context) {
      if (!is_for_drawing(target)) return context.names().forget_framebuffers();
      change_attachment(context, context.names().bound());
    });
  }
};

struct AttachesNamed {
  template <typename Result>
  static void run(const Call& call, GLuint framebuffer, auto... arguments) {
    call.forward(framebuffer, arguments...);
    call.with_context([&](Context& context) { change_attachment(context, framebuffer); });
  }
};

struct Renames {
  template <typename Result>
  static void run(const Call& call, auto... arguments) {
    call.forward(arguments...);
    call.with_context([](Context& context) { context.names().forget_framebuffers(); });
  }
};

struct Labels {
  template <typename Result>
  static void run(const Call& call, GLenum type, GLuint name, auto... arguments) {
    call.forward(type, name, arguments...);
    if (type == GL_PROGRAM) ObjectNames::forget_programs();
    if (type != GL_FRAMEBUFFER) return;
    call.with_context([&](Context& context) { context.names().forget(name); });
  }
};

void resize(const Call& call, GLenum target, GLsizei width, GLsizei height) {
  call.with_context([&](Context& context) {
    context.names().forget_framebuffers();
    if (context.is_timed() && context.can_call())
      context.names().note_size(target, {width, height});
  });
}

// An image that comes with pixels is taken to be no render target, so that streaming costs nothing.
void tex_image_2d(GLenum target, GLint level, GLint format, GLsizei width, GLsizei height,
                  GLint border, GLenum layout, GLenum type, const void* pixels) {
  const Call call;
  call.forward(target, level, format, width, height, border, layout, type, pixels);
  if (level == 0 && pixels == nullptr) resize(call, target, width, height);
}

void tex_storage_2d(GLenum target, GLsizei levels, GLenum format, GLsizei width, GLsizei height) {
  const Call call;
  call.forward(target, levels, format, width, height);
  resize(call, target, width, height);
}

void renderbuffer_storage(GLenum target, GLenum format, GLsizei width, GLsizei height) {
  const Call call;
  call.forward(target, format, width, height);
  resize(call, target, width, height);
}

void renderbuffer_storage_multisample(GLenum target, GLsizei samples, GLenum format, GLsizei width,
                                      GLsizei height) {
  const Call call;
  call.forward(target, samples, format, width, height);
  resize(call, target, width, height);
}

}  // namespace

void* find_object_hook(std::string_view name) {
  return find_in({FRAMELENS_GL_OBJECT_ENTRIES(FRAMELENS_GL_ROW)}, name);
}

}  // namespace framelens::gl
