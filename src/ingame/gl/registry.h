// The game's contexts and windows, by their handles, and which context each thread has.
#pragma once

#include <cstdint>
#include <vector>

#include "ingame/gl/context.h"

namespace framelens::gl {

using GetCurrentContext = void* (*)();

struct Binding {
  void* display = nullptr;
  void* context = nullptr;  // Null for none.
  uintptr_t drawable = 0;
  bool is_egl = false;
};

// Of this thread. The context is null if it has none, or if there was no memory for it.
extern constinit thread_local Context* current_context;
const Binding& current_binding();

// After the driver has made `binding` current on this thread.
void set_current(const Binding& binding, GetProcAddress get_proc_address,
                 GetCurrentContext get_current_context);
// Whether the game has destroyed this thread's context, which thus ends when it is released.
bool current_is_destroyed();

// The contexts of `display` that are current nowhere and have results to come: all of them, or only
// `context` if that is not null.
std::vector<void*> idle_contexts_with_results(void* display, void* context);
// Waits for the results of one of those, which the caller has made current for the purpose.
void drain_idle_context(void* context);

// A context that is current somewhere lasts until it is released.
void forget_context(void* context);
void forget_display(void* display);

void write_frame(void* display, uintptr_t window, bool is_glx);
void forget_window(uintptr_t window);

// Runs `work`. If memory runs out, this thread's context is no longer timed.
void guarded(void (*work)(const void*), const void* argument);
template <typename Work>
void guarded(const Work& work) {
  guarded([](const void* it) { (*static_cast<const Work*>(it))(); }, &work);
}

}  // namespace framelens::gl
