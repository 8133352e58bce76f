#include "ingame/gl/hooks.h"

#include <atomic>

namespace framelens::gl {
namespace {

constinit std::atomic<const Preload*> known_preload{};

// Where on the stack the game's call is. A flag would stay set when an exception or a longjmp from
// one of the game's callbacks leaves the hook; this is put right by the next call that is no
// deeper.
constinit thread_local uintptr_t outermost_call = 0;

}  // namespace

const Preload& preload() { return *known_preload.load(std::memory_order_relaxed); }

Call::Call()
    : entry_(*preload().entered()),
      is_from_game_(reinterpret_cast<uintptr_t>(this) >= outermost_call) {
  if (is_from_game_) outermost_call = reinterpret_cast<uintptr_t>(this);
}

Call::~Call() {
  if (is_from_game_) outermost_call = 0;
}

void* find_in(std::initializer_list<Row> rows, std::string_view name) {
  for (const Row& row : rows) {
    if (row.name == name) return row.hook;
  }
  return nullptr;
}

extern "C" [[gnu::visibility("default")]] void* framelens_gl_find_hook(const Preload* preload,
                                                                       const char* name) {
  known_preload = preload;
  for (const auto find : {find_window_hook, find_work_hook, find_object_hook, find_query_hook}) {
    if (void* hook = find(name)) return hook;
  }
  return nullptr;
}

}  // namespace framelens::gl
