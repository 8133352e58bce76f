#include "ingame/markers/gl_context.h"

#include <algorithm>
#include <string_view>

namespace framelens::markers {
namespace {

std::string_view text_at(const GLubyte* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// "4.5 (Core Profile) Mesa" gives 45, and "OpenGL ES 3.2 Mesa" 32.
int number_of(std::string_view version) {
  const size_t dot = version.find('.');
  if (dot == 0 || dot == version.npos || dot + 1 == version.size()) return 0;
  return (version[dot - 1] - '0') * 10 + (version[dot + 1] - '0');
}

// The context's version, extensions and functions.
struct Inquiry {
  template <typename Function>
  bool find(Function& function, std::string_view name, std::string_view suffix = {}) const {
    gpu::Name whole;
    constexpr char kEnd = 0;
    whole << name << suffix << std::string_view(&kEnd, 1);
    function = reinterpret_cast<Function>(loader(whole.view().data()));
    return function != nullptr;
  }

  bool has(std::string_view extension) const {
    if (version >= 30) {
      const GLint count = gl.integer(GL_NUM_EXTENSIONS);
      for (GLint i = 0; i < count; ++i) {
        if (text_at(get_string_at(GL_EXTENSIONS, i)) == extension) return true;
      }
      return false;
    }
    for (std::string_view rest = text_at(get_string(GL_EXTENSIONS)); !rest.empty();) {
      const std::string_view word(rest.data(), std::min(rest.find(' '), rest.size()));
      if (word == extension) return true;
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    }
    return false;
  }

  FramelensGlLoader loader;
  const GlContext& gl;
  PFNGLGETSTRINGPROC get_string = nullptr;
  PFNGLGETSTRINGIPROC get_string_at = nullptr;
  int version = 0;
};

bool load_queries(const Inquiry& context, std::string_view suffix, GlContext& gl) {
  return context.find(gl.GenQueries, "glGenQueries", suffix) &&
         context.find(gl.DeleteQueries, "glDeleteQueries", suffix) &&
         context.find(gl.BeginQuery, "glBeginQuery", suffix) &&
         context.find(gl.EndQuery, "glEndQuery", suffix) &&
         context.find(gl.GetQueryiv, "glGetQueryiv", suffix) &&
         context.find(gl.GetQueryObjectuiv, "glGetQueryObjectuiv", suffix);
}

bool load_timers(const Inquiry& context, std::string_view suffix, GlContext& gl) {
  return context.find(gl.QueryCounter, "glQueryCounter", suffix) &&
         context.find(gl.GetQueryObjectui64v, "glGetQueryObjectui64v", suffix);
}

bool load_desktop(const Inquiry& context, GlContext& gl) {
  if (context.version < 15) return true;
  gl.counts_samples = true;
  gl.occlusion_targets[0] = GL_SAMPLES_PASSED;
  if (context.version >= 33 || context.has("GL_ARB_occlusion_query2")) {
    gl.occlusion_targets[1] = GL_ANY_SAMPLES_PASSED;
  }
  if (context.version >= 43 || context.has("GL_ARB_ES3_compatibility")) {
    gl.occlusion_targets[2] = GL_ANY_SAMPLES_PASSED_CONSERVATIVE;
  }
  if (context.version >= 44 || context.has("GL_ARB_query_buffer_object") ||
      context.has("GL_AMD_query_buffer_object")) {
    if (!context.find(gl.BindBuffer, "glBindBuffer")) return false;
  }
  if (context.version >= 33 || context.has("GL_ARB_timer_query")) {
    if (!load_timers(context, "", gl)) return false;
    if (context.version >= 32 || context.has("GL_ARB_sync")) {
      context.find(gl.GetInteger64v, "glGetInteger64v");
    }
  }
  return load_queries(context, "", gl);
}

bool load_es(const Inquiry& context, GlContext& gl) {
  const std::string_view suffix = context.version >= 30 ? "" : "EXT";
  const bool occlusion = context.version >= 30 || context.has("GL_EXT_occlusion_query_boolean");
  const bool timers = context.has("GL_EXT_disjoint_timer_query");
  if (occlusion) gl.occlusion_targets = {GL_ANY_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED_CONSERVATIVE};
  if (timers) {
    if (!load_timers(context, "EXT", gl)) return false;
    // The extension offers the present time in ES 2 as well, but Mesa raises an error there.
    if (context.version >= 30) context.find(gl.GetInteger64v, "glGetInteger64v");
  }
  return (!occlusion && !timers) || load_queries(context, suffix, gl);
}

}  // namespace

Problem GlContext::load(FramelensGlLoader loader, const Settings& settings,
                        Description& description) {
  Inquiry context{loader, *this};
  if (loader == nullptr || !context.find(context.get_string, "glGetString") ||
      !context.find(GetIntegerv, "glGetIntegerv") || !context.find(Flush, "glFlush") ||
      !context.find(Finish, "glFinish")) {
    return Problem::kMissingFunction;
  }
  const std::string_view version = text_at(context.get_string(GL_VERSION));
  if (version.empty()) return Problem::kNoContext;
  context.version = number_of(version);
  if ((context.version >= 30 && !context.find(context.get_string_at, "glGetStringi")) ||
      !(version.starts_with("OpenGL ES") ? load_es : load_desktop)(context, *this)) {
    return Problem::kMissingFunction;
  }

  // A counter of no bits is how a driver says that the query is only there for show.
  const auto bits_of = [&](GLenum target) {
    GLint bits = 0;
    GetQueryiv(target, GL_QUERY_COUNTER_BITS, &bits);
    return static_cast<uint32_t>(std::max(bits, 0));
  };
  if (counts_samples && bits_of(GL_SAMPLES_PASSED) == 0) {
    counts_samples = false;
    occlusion_targets = {};
  }
  const std::string_view renderer = text_at(context.get_string(GL_RENDERER));
  description.api = wire::GpuApi::kGl;
  description.name << renderer;
  description.driver_key = gpu::gl_driver_key(renderer, version);
  description.software = contains(renderer, "llvmpipe") || contains(renderer, "softpipe") ||
                         contains(renderer, "SwiftShader");
  description.valid_bits = QueryCounter != nullptr ? bits_of(GL_TIMESTAMP) : 0;
  description.calibrated = GetInteger64v != nullptr;
  return description.choose_method(settings, occlusion_targets[0] != 0);
}

GLint GlContext::integer(GLenum name) const {
  GLint value = 0;
  GetIntegerv(name, &value);
  return value;
}

GLuint GlContext::active_query(GLenum target) const {
  GLint query = 0;
  GetQueryiv(target, GL_CURRENT_QUERY, &query);
  return query;
}

bool GlContext::has_active_occlusion_query() const {
  return std::ranges::any_of(
      occlusion_targets, [&](GLenum target) { return target != 0 && active_query(target) != 0; });
}

}  // namespace framelens::markers
