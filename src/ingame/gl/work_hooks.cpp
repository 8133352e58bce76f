// Draws, dispatches, copies, debug groups, and the calls that wait.
#include <cstring>
#include <optional>

#include "ingame/gl/hooks.h"
#include "ingame/gpu/reporting.h"

namespace framelens::gl {
namespace {

using Sync = Context::Sync;

void finish_work(const Call& call) {
  call.with_context([](Context& context) { context.after_work(); });
}

struct Draws {
  template <typename Result>
  static void run(const Call& call, auto... arguments) {
    call.with_context([&](Context& context) { context.before_draw(call.name()); });
    call.forward(arguments...);
    finish_work(call);
  }
};

struct CallsLists {
  template <typename Result>
  static void run(const Call& call, auto... arguments) {
    call.with_context([&](Context& context) { context.before_list_call(call.name()); });
    call.forward(arguments...);
    call.with_context([](Context& context) { context.after_list_call(); });
  }
};

struct Clears {
  template <typename Result>
  static void run(const Call& call, auto... arguments) {
    call.with_context([](Context& context) { context.before_clear(); });
    call.forward(arguments...);
    finish_work(call);
  }
};

struct ClearsNamed {
  template <typename Result>
  static void run(const Call& call, GLuint framebuffer, auto... arguments) {
    call.with_context([&](Context& context) {
      if (framebuffer == context.names().bound()) return context.before_clear();
      context.before_transfer(call.name());
    });
    call.forward(framebuffer, arguments...);
    finish_work(call);
  }
};

struct Dispatches {
  template <typename Result>
  static void run(const Call& call, auto... arguments) {
    call.with_context([](Context& context) { context.before_dispatch(); });
    call.forward(arguments...);
    finish_work(call);
  }
};

struct Transfers {
  template <typename Result>
  static void run(const Call& call, auto... arguments) {
    call.with_context([&](Context& context) { context.before_transfer(call.name()); });
    call.forward(arguments...);
    finish_work(call);
  }
};

struct Zoned {
  template <typename Result>
  static Result run(const Call& call, auto... arguments) {
    std::optional<gpu::ApiZone> zone;
    if (call.is_from_game()) zone.emplace(call.name());
    return call.forward<Result>(arguments...);
  }
};

// The name of a program that was deleted may have gone to this one.
struct Links {
  template <typename Result>
  static void run(const Call& call, GLuint program) {
    ObjectNames::forget_programs();
    Zoned::run<void>(call, program);
  }
};

void before_sync(const Call& call, Sync sync) {
  call.with_context([&](Context& context) { context.before_sync(sync); });
}

void after_sync(const Call& call) {
  call.with_context([](Context& context) { context.after_sync(); });
}

struct ReadsPixels {
  template <typename Result>
  static void run(const Call& call, auto... arguments) {
    before_sync(call, Sync::kFlush);
    Zoned::run<void>(call, arguments...);
    after_sync(call);
  }
};

void flush() {
  const Call call;
  before_sync(call, Sync::kFlush);
  call.forward();
  after_sync(call);
}

void finish() {
  const Call call;
  before_sync(call, Sync::kFinish);
  Zoned::run<void>(call);
  after_sync(call);
}

GLenum client_wait_sync(GLsync sync, GLbitfield flags, GLuint64 timeout_ns) {
  const Call call;
  if (timeout_ns == 0) return call.forward<GLenum>(sync, flags, timeout_ns);
  before_sync(call, Sync::kWait);
  const auto result = Zoned::run<GLenum>(call, sync, flags, timeout_ns);
  after_sync(call);
  return result;
}

void begin_primitive(GLenum mode) {
  const Call call;
  call.with_context([](Context& context) { context.before_primitive(); });
  call.forward(mode);
}

void end_primitive() {
  const Call call;
  call.forward();
  call.with_context([](Context& context) { context.after_primitive(); });
}

void new_list(GLuint list, GLenum mode) {
  const Call call;
  call.with_context([&](Context& context) { context.before_list(mode); });
  call.forward(list, mode);
  call.with_context([](Context& context) { context.after_list_change(); });
}

void end_list() {
  const Call call;
  call.forward();
  call.with_context([](Context& context) { context.after_list_change(); });
}

std::string_view text_of(const GLchar* text, GLsizei length, bool ends_in_zero) {
  if (text == nullptr) return {};
  return {text, ends_in_zero ? std::strlen(text) : strnlen(text, static_cast<size_t>(length))};
}

void push_debug_group(GLenum source, GLuint id, GLsizei length, const GLchar* text) {
  const Call call;
  call.forward(source, id, length, text);
  call.with_context([&](Context& context) {
    context.push_debug_group(source, text_of(text, length, length < 0));
  });
}

void push_group_marker(GLsizei length, const GLchar* text) {
  const Call call;
  call.forward(length, text);
  call.with_context(
      [&](Context& context) { context.push_group(text_of(text, length, length <= 0)); });
}

void pop_group() {
  const Call call;
  call.with_context([](Context& context) { context.pop_group(); });
  call.forward();
}

}  // namespace

void* find_work_hook(std::string_view name) {
  return find_in({FRAMELENS_GL_WORK_ENTRIES(FRAMELENS_GL_ROW)}, name);
}

}  // namespace framelens::gl
