#include "ingame/gl/hooks.h"

#include <atomic>
#include <functional>

namespace framelens::gl {
namespace {

constinit std::atomic<const Preload*> known_preload{};

// The game's call, by its return address and where that is on the stack. A flag would stay set when
// an exception or a longjmp from one of the game's callbacks leaves the hook.
struct Outermost {
  void* const* slot;
  const void* return_address;
};
constinit thread_local Outermost outermost{};

// A call that was left is known by one that is no deeper, or by the reuse of its stack.
bool is_within_outermost(void* const* slot) {
  return std::less()(slot, outermost.slot) && *outermost.slot == outermost.return_address;
}

void* const* return_slot_of(void* frame) { return static_cast<void* const*>(frame) + 1; }

}  // namespace

const Preload& preload() { return *known_preload.load(std::memory_order_relaxed); }

Call::Call(void* hooks_frame)
    : entry_(*preload().entered()),
      is_from_game_(!is_within_outermost(return_slot_of(hooks_frame))) {
  if (is_from_game_) outermost = {return_slot_of(hooks_frame), *return_slot_of(hooks_frame)};
}

Call::~Call() {
  if (is_from_game_) outermost = {};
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
