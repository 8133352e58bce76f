// The game's own queries, which must behave as if ours did not exist.
#include <span>

#include "ingame/gl/hooks.h"

namespace framelens::gl {
namespace {

GLuint before_begin(const Call& call, GLenum target, GLuint name) {
  call.with_context([&](Context& context) {
    context.before_query_call(target);
    context.note_query(target, true);
    name = context.before_query_use(name);
  });
  return name;
}

void before_end(const Call& call, GLenum target, GLuint index) {
  call.with_context([&](Context& context) {
    context.before_query_call(target);
    if (index == 0) context.note_query(target, false);
  });
}

void begin_query(GLenum target, GLuint name) {
  const Call call;
  call.forward(target, before_begin(call, target, name));
}

void begin_query_indexed(GLenum target, GLuint index, GLuint name) {
  const Call call;
  call.forward(target, index, before_begin(call, target, name));
}

void end_query(GLenum target) {
  const Call call;
  before_end(call, target, 0);
  call.forward(target);
}

void end_query_indexed(GLenum target, GLuint index) {
  const Call call;
  before_end(call, target, index);
  call.forward(target, index);
}

void query_counter(GLuint name, GLenum target) {
  const Call call;
  call.with_context([&](Context& context) { name = context.before_query_use(name); });
  call.forward(name, target);
}

void begin_occlusion_query_nv(GLuint name) {
  const Call call;
  call.with_context([](Context& context) { context.stop_counting_for_good(); });
  call.forward(name);
}

void delete_queries(GLsizei count, const GLuint* names) {
  const Call call;
  Context* context = call.context();
  if (context == nullptr || count <= 0 || names == nullptr) return call.forward(count, names);
  for (const GLuint name : std::span(names, count)) {
    const GLuint query = context->queries().release(name);
    call.forward(GLsizei{1}, &query);
  }
}

void ask_about(const Call& call, GLenum target, GLenum what, GLint* answer, const auto& forward) {
  Context* context = what == GL_CURRENT_QUERY && answer != nullptr ? call.context() : nullptr;
  if (context == nullptr) return forward();
  context->before_query_call(target);
  forward();
  *answer = static_cast<GLint>(context->queries().to_game(static_cast<GLuint>(*answer)));
}

void get_query(GLenum target, GLenum what, GLint* answer) {
  const Call call;
  ask_about(call, target, what, answer, [&] { call.forward(target, what, answer); });
}

void get_query_indexed(GLenum target, GLuint index, GLenum what, GLint* answer) {
  const Call call;
  ask_about(call, target, what, answer, [&] { call.forward(target, index, what, answer); });
}

struct NamesQuery {
  template <typename Result>
  static Result run(const Call& call, GLuint name, auto... arguments) {
    if (Context* context = call.context()) name = context->queries().to_driver(name);
    return call.forward<Result>(name, arguments...);
  }
};

}  // namespace

void* find_query_hook(std::string_view name) {
  return find_in({FRAMELENS_GL_QUERY_ENTRIES(FRAMELENS_GL_ROW)}, name);
}

}  // namespace framelens::gl
