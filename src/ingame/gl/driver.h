// What one context can do, and the driver's functions for it.
#pragma once

#include <string>

#include "ingame/gl/api.h"

namespace framelens::gl {

using GetProcAddress = void* (*)(const char* name);

// clang-format off
#define FRAMELENS_GL_BLIT_FUNCTIONS(X) \
  X(BindBuffer) X(BindFramebuffer) X(BindTexture) X(BlitFramebuffer) X(DeleteFramebuffers) \
  X(DeleteTextures) X(Disable) X(DrawBuffers) X(Enable) X(FramebufferTexture2D) X(GenFramebuffers) \
  X(GenTextures) X(IsBuffer) X(IsEnabled) X(IsTexture) X(PixelStorei) X(TexImage2D)
// clang-format on

// Nothing may be called or asked that the context does not support: that would raise an error, and
// the game would see it. A function that the context lacks is null.
struct Driver {
  // For the context that is current.
  static Driver load(GetProcAddress get_proc_address);

  GLint integer(GLenum name) const {
    GLint value = 0;
    GetIntegerv(name, &value);
    return value;
  }
  GLuint binding(GLenum name) const { return static_cast<GLuint>(integer(name)); }

  std::string renderer;
  std::string version_text;
  int version = 0;  // 45 for 4.5; 0 if the driver does not answer.
  bool is_es = false;
  bool is_legacy = false;  // It has display lists and glBegin.
  bool is_software = false;
  bool is_zink = false;
  bool takes_any_query_name = false;
  bool counts_samples = false;
  bool has_framebuffers = false;
  bool describes_attachments = false;
  bool has_programs = false;
  bool has_compute = false;
  bool can_blit = false;
  GLint timestamp_bits = 0;
  GLint most_groups = 0;
  GLint most_group_bytes = 0;
  GLint color_attachments = 1;

  decltype(&glGetIntegerv) GetIntegerv = nullptr;
  decltype(&glGetInteger64v) GetInteger64v = nullptr;
  decltype(&glFlush) Flush = nullptr;
  decltype(&glFinish) Finish = nullptr;
  decltype(&glGenQueries) GenQueries = nullptr;
  decltype(&glBeginQuery) BeginQuery = nullptr;
  decltype(&glEndQuery) EndQuery = nullptr;
  decltype(&glGetQueryiv) GetQueryiv = nullptr;
  decltype(&glQueryCounter) QueryCounter = nullptr;
  decltype(&glGetQueryObjectuiv) GetQueryObjectuiv = nullptr;
  decltype(&glGetQueryObjectui64v) GetQueryObjectui64v = nullptr;
  decltype(&glBindBuffer) BindQueryBuffer = nullptr;
  decltype(&glIsBuffer) IsBuffer = nullptr;
  decltype(&glGetObjectLabel) GetObjectLabel = nullptr;
  decltype(&glIsFramebuffer) IsFramebuffer = nullptr;
  decltype(&glGetFramebufferAttachmentParameteriv) GetFramebufferAttachmentParameteriv = nullptr;
  decltype(&glIsTexture) IsTexture = nullptr;
  decltype(&glIsRenderbuffer) IsRenderbuffer = nullptr;
  decltype(&glGetTextureLevelParameteriv) GetTextureLevelParameteriv = nullptr;
  decltype(&glGetNamedRenderbufferParameteriv) GetNamedRenderbufferParameteriv = nullptr;

  // What the overlay needs.
  struct Blit {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name being declared.
#define FRAMELENS_GL_DECLARE(name) decltype(&gl##name) name = nullptr;
    FRAMELENS_GL_BLIT_FUNCTIONS(FRAMELENS_GL_DECLARE)
    decltype(&glDrawBuffer) DrawBuffer = nullptr;
    decltype(&glEnablei) EnableViewport = nullptr;  // Null with a single viewport.
    decltype(&glDisablei) DisableViewport = nullptr;
  } blit;
};

}  // namespace framelens::gl
