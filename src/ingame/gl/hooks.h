// What the hooks share.
#pragma once

#include <initializer_list>
#include <string_view>

#include "ingame/gl/entry_points.h"
#include "ingame/gl/preload_interface.h"
#include "ingame/gl/registry.h"

namespace framelens::gl {

const Preload& preload();

// One call of the game's. It must be the first thing that a hook makes.
class Call {
 public:
  explicit Call(void* hooks_frame = __builtin_frame_address(0));
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  // False when one library of the driver's, or a wrapper around it, calls another through us.
  bool is_from_game() const { return is_from_game_; }
  std::string_view name() const { return entry_.name; }
  const void* real() const { return entry_.real; }
  // Null if there is none, or the call is not the game's.
  Context* context() const { return is_from_game_ ? current_context : nullptr; }

  // Makes the call that the game meant. The types must be those of the function's parameters.
  template <typename Result = void, typename... Arguments>
  Result forward(Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(entry_.real)(arguments...);
  }

  // Gives `work` the context, if there is one.
  template <typename Work>
  void with_context(const Work& work) const {
    if (Context* found = context()) guarded([&] { work(*found); });
  }

 private:
  const Entry& entry_;
  bool is_from_game_;
};

// Turns `Hook::run(call, arguments...)` into a function of the type `Function`.
template <typename Hook, typename Function>
struct Adapter;
template <typename Hook, typename Result, typename... Arguments>
struct Adapter<Hook, Result(Arguments...)> {
  static Result call(Arguments... arguments) {
    const Call call;
    return Hook::template run<Result>(call, arguments...);
  }
};

#define FRAMELENS_GL_AS(Hook, function) (Adapter<Hook, decltype(function)>::call)
#define FRAMELENS_GL_ROW(function, hook) Row{#function, reinterpret_cast<void*>(hook)},

struct Row {
  std::string_view name;
  void* hook;
};

// Null if there is none.
void* find_in(std::initializer_list<Row> rows, std::string_view name);

void* find_window_hook(std::string_view name);
void* find_work_hook(std::string_view name);
void* find_object_hook(std::string_view name);
void* find_query_hook(std::string_view name);

}  // namespace framelens::gl
