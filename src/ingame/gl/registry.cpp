#include "ingame/gl/registry.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <mutex>
#include <utility>

#include "ingame/gl/notes.h"
#include "ingame/gl/x_windows.h"
#include "ingame/runtime/runtime.h"

namespace framelens::gl {
namespace {

struct Known {
  void* display;
  void* handle;  // Null once the game has destroyed it.
  int threads;   // That have it current. One may take it before the last has said that it let go.
  std::unique_ptr<Context> context;
};

// A window gets its number at its first swap, and leaves it to the next when it is destroyed.
struct Window {
  void* display;
  uintptr_t handle;  // 0 while the number is free.
  uint64_t frames;
  bool is_x_window;
};

struct Registry {
  std::mutex mutex;
  std::vector<Known> contexts;
  std::vector<Window> windows;
};

Registry& registry();

// The child shares the parent's connection to the GPU, and has none of the driver's threads.
void after_fork_in_child() {
  for (const Known& known : registry().contexts) known.context->abandon();
  registry().windows.clear();
  registry().mutex.unlock();
}

// Never destroyed, since a game's thread may draw while the process exits.
Registry& registry() {
  static auto* const all = [] {
    auto* made = new Registry();
    pthread_atfork([] { registry().mutex.lock(); }, [] { registry().mutex.unlock(); },
                   after_fork_in_child);
    return made;
  }();
  return *all;
}

void drop_destroyed(Registry& all) {
  std::erase_if(all.contexts,
                [](const Known& known) { return known.handle == nullptr && known.threads == 0; });
}

// A handler that calls exit() may have interrupted the driver, which then holds its locks.
bool may_be_in_signal_handler() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return std::ranges::any_of(
      std::array{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGSEGV, SIGBUS, SIGABRT, SIGFPE},
      [&](int signal) { return sigismember(&blocked, signal) == 1; });
}

// Is destroyed when its thread ends or calls exit(), and then before the driver's exit handlers.
struct ThreadEnd {
  ~ThreadEnd() {
    // Closing the X display destroys its contexts behind our back.
    if (current_context == nullptr || get_current_context == nullptr ||
        get_current_context() != current_binding().context || may_be_in_signal_handler()) {
      return;
    }
    guarded([] { current_context->drain(); });
  }

  GetCurrentContext get_current_context = nullptr;
};

constinit thread_local Binding this_binding{};
thread_local ThreadEnd thread_end;

// Marks this thread's context as released, and the one for `handle`, if it is known, as current.
Context* exchange_current(void* handle) {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  Context* next = nullptr;
  for (Known& known : all.contexts) {
    if (known.context.get() == current_context) --known.threads;
    if (handle == nullptr || known.handle != handle) continue;
    ++known.threads;
    next = known.context.get();
  }
  current_context = nullptr;
  drop_destroyed(all);
  return next;
}

void forget_destroyed_x_windows(void* display, const std::vector<Window>& windows) {
  for (const Window& window : windows) {
    if (window.is_x_window && window.handle != 0 && !is_x_window(display, window.handle)) {
      forget_window(window.handle);
    }
  }
}

}  // namespace

constinit thread_local Context* current_context = nullptr;

const Binding& current_binding() { return this_binding; }

void set_current(const Binding& binding, GetProcAddress get_proc_address,
                 GetCurrentContext get_current_context) {
  const Binding before = std::exchange(this_binding, binding);
  thread_end.get_current_context = get_current_context;
  current_context = exchange_current(binding.context);
  if (current_context == nullptr && binding.context != nullptr) {
    auto made = std::make_unique<Context>(Driver::load(get_proc_address));
    Registry& all = registry();
    const std::lock_guard lock(all.mutex);
    all.contexts.push_back({binding.display, binding.context, 1, std::move(made)});
    current_context = all.contexts.back().context.get();
  }
  if (current_context != nullptr && before.drawable != binding.drawable) {
    current_context->names().forget(0);
    if (current_context->names().bound() == 0) current_context->retarget();
  }
}

bool current_is_destroyed() {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  return std::ranges::any_of(all.contexts, [](const Known& known) {
    return known.context.get() == current_context && known.handle == nullptr;
  });
}

std::vector<void*> idle_contexts_with_results(void* display, void* context) {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  std::vector<void*> handles;
  for (const Known& known : all.contexts) {
    if (known.display != display || (context != nullptr && known.handle != context)) continue;
    // Only from OpenGL 3.0 on does GLX allow a context to be current without a window.
    if (known.threads == 0 && known.context->has_results_to_come() &&
        (known.context->gl().version >= 30 || known.context->gl().is_es)) {
      handles.push_back(known.handle);
    }
  }
  return handles;
}

void drain_idle_context(void* context) {
  current_context = exchange_current(context);
  if (current_context != nullptr) guarded([] { current_context->drain(); });
  exchange_current(nullptr);
}

void forget_context(void* context) {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  for (Known& known : all.contexts) {
    if (known.handle == context) known.handle = nullptr;
  }
  drop_destroyed(all);
}

void forget_display(void* display) {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  for (Known& known : all.contexts) {
    if (known.display == display) known.handle = nullptr;
  }
  for (Window& window : all.windows) {
    if (window.display == display) window.handle = 0;
  }
  drop_destroyed(all);
}

void write_frame(void* display, uintptr_t window, bool is_glx) {
  if (!runtime::recording()) return;
  Registry& all = registry();
  std::unique_lock lock(all.mutex);
  auto found = std::ranges::find(all.windows, window, &Window::handle);
  if (found == all.windows.end()) {
    const std::vector<Window> known = all.windows;
    lock.unlock();  // Other threads need not wait for the X server.
    const bool is_x = is_glx && is_x_window(display, window);
    if (is_x) forget_destroyed_x_windows(display, known);
    lock.lock();
    found = std::ranges::find(all.windows, window, &Window::handle);
    if (found == all.windows.end()) found = std::ranges::find(all.windows, 0U, &Window::handle);
    if (found == all.windows.end()) found = all.windows.emplace(all.windows.end());
    found->is_x_window = is_x;
  }
  found->display = display;
  found->handle = window;
  const wire::Frame frame{.origin = wire::FrameOrigin::kGlSwap,
                          .window = static_cast<uint32_t>(found - all.windows.begin()),
                          .sequence = found->frames++};
  lock.unlock();
  runtime::emit(frame);
}

void forget_window(uintptr_t window) {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  const auto found = std::ranges::find(all.windows, window, &Window::handle);
  if (found != all.windows.end()) found->handle = 0;
}

void guarded(void (*work)(const void*), const void* argument) {
  try {
    work(argument);
  } catch (const std::bad_alloc&) {
    if (current_context != nullptr) current_context->abandon();
    say(Note::kOutOfMemory);
  }
}

}  // namespace framelens::gl
