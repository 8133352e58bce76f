#include "ingame/gl/driver.h"

#include <algorithm>
#include <string_view>

namespace framelens::gl {
namespace {

constexpr int kNever = 1000;

class Loader {
 public:
  Loader(Driver& driver, GetProcAddress get_proc_address)
      : driver_(driver), get_proc_address_(get_proc_address) {}

  template <typename Function>
  bool load(Function& function, std::string name, std::string_view suffix = {}) const {
    function = reinterpret_cast<Function>(get_proc_address_(name.append(suffix).c_str()));
    return function != nullptr;
  }

  // The version first, and then the extensions in the way that this version allows.
  bool identify() {
    decltype(&glGetString) get_string = nullptr;
    if (!load(get_string, "glGetString") || !load(driver_.GetIntegerv, "glGetIntegerv") ||
        !load(driver_.Flush, "glFlush") || !load(driver_.Finish, "glFinish")) {
      return false;
    }
    const std::string_view text = driver_.version_text = text_of(get_string(GL_VERSION));
    const size_t major = text.find_first_of("0123456789");
    if (major == text.npos || major + 2 >= text.size()) return false;
    driver_.version = (text[major] - '0') * 10 + text[major + 2] - '0';
    driver_.is_es = text.starts_with("OpenGL ES");
    driver_.renderer = text_of(get_string(GL_RENDERER));

    decltype(&glGetStringi) get_indexed = nullptr;
    if (driver_.version < 30) {
      extensions_.append(text_of(get_string(GL_EXTENSIONS))).append(" ");
    } else if (load(get_indexed, "glGetStringi")) {
      for (GLint i = driver_.integer(GL_NUM_EXTENSIONS); i-- > 0;) {
        extensions_.append(text_of(get_indexed(GL_EXTENSIONS, i))).append(" ");
      }
    }
    return true;
  }

  bool has(std::string_view extension) const {
    return extensions_.find(std::string(" GL_").append(extension).append(" ")) != extensions_.npos;
  }
  bool since(int desktop, int es) const {
    return driver_.version >= (driver_.is_es ? es : desktop);
  }

 private:
  static std::string_view text_of(const GLubyte* text) {
    return text != nullptr ? reinterpret_cast<const char*>(text) : "";
  }

  Driver& driver_;
  GetProcAddress get_proc_address_;
  std::string extensions_ = " ";
};

void load_profile(const Loader& loader, Driver& gl) {
  if (gl.is_es) return;
  if (gl.version >= 32) {
    gl.takes_any_query_name =
        (gl.integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) == 0;
  } else {
    gl.takes_any_query_name = gl.version < 31 || loader.has("ARB_compatibility");
  }
  const GLint flags = gl.version >= 30 ? gl.integer(GL_CONTEXT_FLAGS) : 0;
  gl.is_legacy = gl.takes_any_query_name && (flags & GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT) == 0;
}

void load_queries(const Loader& loader, Driver& gl) {
  const bool has_timers = gl.is_es ? loader.has("EXT_disjoint_timer_query")
                                   : gl.version >= 33 || loader.has("ARB_timer_query");
  if (gl.is_es ? !has_timers : gl.version < 15) return;
  const std::string_view suffix = gl.is_es ? "EXT" : "";
  if (!loader.load(gl.GenQueries, "glGenQueries", suffix) ||
      !loader.load(gl.BeginQuery, "glBeginQuery", suffix) ||
      !loader.load(gl.EndQuery, "glEndQuery", suffix) ||
      !loader.load(gl.GetQueryiv, "glGetQueryiv", suffix) ||
      !loader.load(gl.GetQueryObjectuiv, "glGetQueryObjectuiv", suffix)) {
    return;
  }
  if (!gl.is_es) {
    GLint bits = 0;
    gl.GetQueryiv(GL_SAMPLES_PASSED, GL_QUERY_COUNTER_BITS, &bits);
    gl.counts_samples = bits > 0;
  }
  if (has_timers && loader.load(gl.QueryCounter, "glQueryCounter", suffix) &&
      loader.load(gl.GetQueryObjectui64v, "glGetQueryObjectui64v", suffix)) {
    gl.GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &gl.timestamp_bits);
    if (loader.since(32, 30) || loader.has("ARB_sync")) {
      loader.load(gl.GetInteger64v, "glGetInteger64v");
    }
  }
  if (loader.since(44, kNever) || loader.has("ARB_query_buffer_object") ||
      loader.has("AMD_query_buffer_object")) {
    loader.load(gl.BindQueryBuffer, "glBindBuffer");
    loader.load(gl.IsBuffer, "glIsBuffer");
  }
}

void load_objects(const Loader& loader, Driver& gl) {
  gl.has_programs = loader.since(20, 20);
  gl.has_compute = loader.since(43, 31) || loader.has("ARB_compute_shader");
  gl.describes_attachments = loader.since(30, 30) || loader.has("ARB_framebuffer_object");
  if (gl.describes_attachments || loader.since(kNever, 20)) {
    gl.has_framebuffers = loader.load(gl.IsFramebuffer, "glIsFramebuffer") &&
                          loader.load(gl.GetFramebufferAttachmentParameteriv,
                                      "glGetFramebufferAttachmentParameteriv");
  } else if (loader.has("EXT_framebuffer_object")) {
    gl.has_framebuffers = loader.load(gl.IsFramebuffer, "glIsFramebufferEXT") &&
                          loader.load(gl.GetFramebufferAttachmentParameteriv,
                                      "glGetFramebufferAttachmentParameterivEXT");
  }
  if (gl.describes_attachments) {
    gl.color_attachments = std::min(gl.integer(GL_MAX_COLOR_ATTACHMENTS), 8);
  }
  if ((loader.since(45, kNever) || loader.has("ARB_direct_state_access")) &&
      loader.load(gl.IsTexture, "glIsTexture") &&
      loader.load(gl.IsRenderbuffer, "glIsRenderbuffer") &&
      loader.load(gl.GetNamedRenderbufferParameteriv, "glGetNamedRenderbufferParameteriv")) {
    loader.load(gl.GetTextureLevelParameteriv, "glGetTextureLevelParameteriv");
  }
  if (loader.since(43, 32) || loader.has("KHR_debug")) {
    loader.load(gl.GetObjectLabel, "glGetObjectLabel", gl.is_es && gl.version < 32 ? "KHR" : "");
    gl.most_groups = gl.integer(GL_MAX_DEBUG_GROUP_STACK_DEPTH) - 1;
    gl.most_group_bytes = gl.integer(GL_MAX_DEBUG_MESSAGE_LENGTH) - 1;
  }
}

void load_blit(const Loader& loader, Driver& gl) {
  gl.can_blit = loader.since(30, 30) && gl.has_framebuffers &&
                (gl.is_es || loader.load(gl.blit.DrawBuffer, "glDrawBuffer"));
#define LOAD(name) gl.can_blit = gl.can_blit && loader.load(gl.blit.name, "gl" #name);
  FRAMELENS_GL_BLIT_FUNCTIONS(LOAD)
#undef LOAD
  if (loader.since(41, kNever) ||
      loader.has(gl.is_es ? "OES_viewport_array" : "ARB_viewport_array")) {
    loader.load(gl.blit.EnableViewport, "glEnablei", gl.is_es ? "OES" : "");
    loader.load(gl.blit.DisableViewport, "glDisablei", gl.is_es ? "OES" : "");
  }
}

}  // namespace

Driver Driver::load(GetProcAddress get_proc_address) {
  Driver gl;
  Loader loader(gl, get_proc_address);
  if (get_proc_address == nullptr || !loader.identify()) return {};
  gl.is_zink = gl.renderer.starts_with("zink");
  for (const char* name : {"llvmpipe", "softpipe", "swrast", "Software Rasterizer"}) {
    gl.is_software |= gl.renderer.find(name) != gl.renderer.npos;
  }
  load_profile(loader, gl);
  load_queries(loader, gl);
  load_objects(loader, gl);
  load_blit(loader, gl);
  return gl;
}

}  // namespace framelens::gl
