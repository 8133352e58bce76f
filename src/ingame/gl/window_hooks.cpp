// GLX and EGL: finding functions, the lives of contexts, and swaps.
#include <mutex>
#include <set>
#include <type_traits>

#include "ingame/gl/hooks.h"
#include "ingame/gl/x_windows.h"
#include "ingame/gpu/reporting.h"

// Last, because Xlib defines common words as macros.
#define GLX_GLXEXT_PROTOTYPES
#include <GL/glx.h>

namespace framelens::gl {
namespace {

using Sync = Context::Sync;

// The driver's function `name`, from the library that the game called. Looked up once for each.
class Neighbour {
 public:
  explicit constexpr Neighbour(const char* name) : name_(name) {}

  template <typename Function>
  Function of(const Call& call) {
    if (beside_ != call.real()) {
      found_ = preload().find_beside(call.real(), name_);
      beside_ = call.real();
    }
    return reinterpret_cast<Function>(found_);
  }

 private:
  const char* name_;
  const void* beside_ = nullptr;
  void* found_ = nullptr;
};

struct WindowSystem {
  Neighbour get_proc_address;
  Neighbour get_current_context;
  Neighbour make_current;
  Neighbour query_window;
};

constinit thread_local WindowSystem glx{
    Neighbour("glXGetProcAddressARB"), Neighbour("glXGetCurrentContext"),
    Neighbour("glXMakeContextCurrent"), Neighbour("glXQueryDrawable")};
constinit thread_local WindowSystem egl{Neighbour("eglGetProcAddress"),
                                        Neighbour("eglGetCurrentContext"),
                                        Neighbour("eglMakeCurrent"), Neighbour("eglQuerySurface")};

uintptr_t number_of(GLXDrawable drawable) { return drawable; }
uintptr_t number_of(EGLSurface surface) { return reinterpret_cast<uintptr_t>(surface); }

void* get_proc_address(const char* name) {
  const Call call;
  void* real = call.forward<void*>(name);
  return call.is_from_game() ? preload().wrap(name, real) : real;
}

// The handle may be that of a context which went with its X display, unseen.
struct Creates {
  template <typename Result>
  static Result run(const Call& call, auto... arguments) {
    Result context = call.forward<Result>(arguments...);
    if (context != nullptr && call.is_from_game()) guarded([&] { forget_context(context); });
    return context;
  }
};

// Closing an X display releases its contexts without a call that we see.
void check_current(const Call& call) {
  if (current_context == nullptr || current_binding().is_egl) return;
  const auto get = glx.get_current_context.of<GetCurrentContext>(call);
  if (get != nullptr && get() != current_binding().context) set_current({}, nullptr, nullptr);
}

// The X displays that will call on_closing().
struct WatchedDisplays {
  std::mutex mutex;
  std::set<Display*> all;
};

// Never destroyed, since a display may be closed while the process exits.
WatchedDisplays& watched_displays() {
  static auto* const watched = new WatchedDisplays();
  return *watched;
}

// Work that we have flushed must not be in flight when the driver frees the display's windows.
int on_closing(Display* display, void* /*extension*/) {
  if (current_context != nullptr && !current_binding().is_egl &&
      current_binding().display == display && current_context->can_call()) {
    guarded([] { current_context->drain(); });
  }
  const std::lock_guard lock(watched_displays().mutex);
  watched_displays().all.erase(display);
  return 0;
}

// Xlib tells the newest extension first that a display is closing, and so us before GLX.
void watch_for_closing(const Call& call, Display* display) {
  if (const std::lock_guard lock(watched_displays().mutex);
      !watched_displays().all.insert(display).second) {
    return;
  }
  using Add = const int* (*)(Display*);  // The extension's number comes first in its XExtCodes.
  using SetHandler = void* (*)(Display*, int, int (*)(Display*, void*));
  const auto add = Neighbour("XAddExtension").of<Add>(call);
  const auto set_handler = Neighbour("XESetCloseDisplay").of<SetHandler>(call);
  const int* number = add != nullptr && set_handler != nullptr ? add(display) : nullptr;
  if (number != nullptr) set_handler(display, *number, on_closing);
}

template <typename Result>
Result make_current(const Call& call, const Binding& next, auto... arguments) {
  // Releasing in GLX leaves an EGL context current, and the other way round.
  const bool misses = next.context == nullptr && next.is_egl != current_binding().is_egl;
  if (!call.is_from_game() || misses) return call.forward<Result>(arguments...);
  if (!next.is_egl) guarded([&] { check_current(call); });
  if (next.context != current_binding().context) {
    call.with_context([](Context& context) {
      if (current_is_destroyed()) return context.drain();
      context.before_sync(Sync::kRelease);
      context.after_sync();
    });
  }
  const auto result = call.forward<Result>(arguments...);
  WindowSystem& system = next.is_egl ? egl : glx;
  if (result != 0) {
    if (!next.is_egl) find_xcb(call.real());
    if (!next.is_egl && next.context != nullptr) {
      guarded([&] { watch_for_closing(call, static_cast<Display*>(next.display)); });
    }
    guarded([&] {
      set_current(next, system.get_proc_address.of<GetProcAddress>(call),
                  system.get_current_context.of<GetCurrentContext>(call));
    });
  }
  return result;
}

Bool glx_make_current(Display* display, GLXDrawable drawable, GLXContext context) {
  const Call call;
  return make_current<Bool>(call, {display, context, drawable}, display, drawable, context);
}

Bool glx_make_context_current(Display* display, GLXDrawable draw, GLXDrawable read,
                              GLXContext context) {
  const Call call;
  return make_current<Bool>(call, {display, context, draw}, display, draw, read, context);
}

EGLBoolean egl_make_current(EGLDisplay display, EGLSurface draw, EGLSurface read,
                            EGLContext context) {
  const Call call;
  return make_current<EGLBoolean>(call, {display, context, number_of(draw), true}, display, draw,
                                  read, context);
}

EGLBoolean egl_release_thread() {
  const Call call;
  return make_current<EGLBoolean>(call, {.is_egl = true});
}

// Saves the results of `context`, or of all the display's if that is null. One that the game has
// released is made current once more, without a window, if this thread has none to disturb.
void before_destroying(const Call& call, void* display, void* context, bool is_egl) {
  if (!is_egl) check_current(call);
  if (const Binding& now = current_binding(); now.context != nullptr) {
    const bool is_meant = context != nullptr ? now.context == context : now.display == display;
    if (is_meant && current_context != nullptr) current_context->drain();
    return;
  }
  for (void* idle : idle_contexts_with_results(display, context)) {
    // The two functions differ only in the names of their types.
    using MakeCurrent = int (*)(void*, uintptr_t, uintptr_t, void*);
    const auto make = (is_egl ? egl : glx).make_current.of<MakeCurrent>(call);
    if (make == nullptr || make(display, 0, 0, idle) == 0) continue;
    drain_idle_context(idle);
    make(display, 0, 0, nullptr);
  }
}

void destroy(const Call& call, void* display, void* context, bool is_egl) {
  if (!call.is_from_game() || context == nullptr) return;
  guarded([&] { before_destroying(call, display, context, is_egl); });
  guarded([&] { forget_context(context); });
}

void glx_destroy_context(Display* display, GLXContext context) {
  const Call call;
  destroy(call, display, context, false);
  call.forward(display, context);
}

EGLBoolean egl_destroy_context(EGLDisplay display, EGLContext context) {
  const Call call;
  destroy(call, display, context, true);
  return call.forward<EGLBoolean>(display, context);
}

EGLBoolean egl_terminate(EGLDisplay display) {
  const Call call;
  if (call.is_from_game()) {
    guarded([&] { before_destroying(call, display, nullptr, true); });
    guarded([&] { forget_display(display); });
  }
  return call.forward<EGLBoolean>(display);
}

struct DestroysWindow {
  template <typename Result>
  static Result run(const Call& call, auto display, auto window) {
    guarded([&] { forget_window(number_of(window)); });
    return call.forward<Result>(display, window);
  }
};

class DriversWindow : public SwappedWindow {
 public:
  DriversWindow(const Call& call, void* display, uintptr_t window, bool is_glx)
      : SwappedWindow(window, current_binding().drawable == window),
        call_(call),
        display_(display),
        is_glx_(is_glx) {}

  Size size() const override {
    // The two functions differ only in the names of their types.
    using Query = void (*)(void*, uintptr_t, int, uint32_t*);
    Size found{};
    const auto query = (is_glx_ ? glx : egl).query_window.of<Query>(call_);
    if (query == nullptr || !is_current) return found;
    query(display_, handle, is_glx_ ? GLX_WIDTH : EGL_WIDTH, &found.width);
    query(display_, handle, is_glx_ ? GLX_HEIGHT : EGL_HEIGHT, &found.height);
    return found;
  }

 private:
  const Call& call_;
  void* display_;
  bool is_glx_;
};

// The frame ends when the call returns, so that time spent blocked in it belongs to this frame.
struct Swaps {
  template <typename Result>
  static Result run(const Call& call, auto display, auto window, auto... rest) {
    if (!call.is_from_game()) return call.forward<Result>(display, window, rest...);
    const bool is_glx = std::is_same_v<decltype(window), GLXDrawable>;
    const auto swap = [&] {
      const gpu::ApiZone zone(call.name());
      Overlay* const overlay = call.context() != nullptr ? call.context()->overlay() : nullptr;
      if (overlay != nullptr)
        guarded([&] { overlay->draw(DriversWindow(call, display, number_of(window), is_glx)); });
      // The game's damage leaves the overlay out. No rectangles at all stand for the whole window.
      if (overlay != nullptr && !is_glx)
        return call.forward<Result>(display, window, decltype(rest){}...);
      return call.forward<Result>(display, window, rest...);
    };
    const auto end_frame = [&](bool swapped) {
      if (swapped) guarded([&] { write_frame(display, number_of(window), is_glx); });
      call.with_context([](Context& context) { context.after_sync(); });
    };
    call.with_context([](Context& context) { context.before_sync(Sync::kSwap); });
    if constexpr (std::is_void_v<Result>) {
      swap();
      end_frame(true);
    } else {
      const Result result = swap();
      end_frame(std::is_same_v<Result, EGLBoolean> ? result != 0 : result + 1 != 0);
      return result;
    }
  }
};

}  // namespace

void* find_window_hook(std::string_view name) {
  return find_in({FRAMELENS_GL_WINDOW_ENTRIES(FRAMELENS_GL_ROW)}, name);
}

}  // namespace framelens::gl
