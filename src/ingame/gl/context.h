// One context of the game's: what it is in the middle of, and so what we may do in it.
#pragma once

#include <bitset>

#include "ingame/gl/overlay.h"
#include "ingame/gl/timeline.h"

namespace framelens::gl {

// Used only by the thread on which it is current.
class Context {
 public:
  explicit Context(Driver driver);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  const Driver& gl() const { return gl_; }
  QueryPool& queries() { return queries_; }
  ObjectNames& names() { return names_; }
  // Null without --overlay, or while nothing may be called.
  Overlay* overlay() { return has_overlay_ && can_call() ? &overlay_ : nullptr; }

  // Within glBegin our calls would be errors, and within glNewList they would join the list.
  bool can_call() const { return !in_primitive_ && list_mode_ == 0; }
  bool is_timed() const { return timed_; }
  bool has_results_to_come() const { return timeline_.is_open() || !collector_.empty(); }

  void before_clear();
  void before_draw(std::string_view function);
  void before_dispatch();
  void before_transfer(std::string_view function);
  void after_work() {
    if (can_call()) timeline_.end_work();
  }
  void retarget() { timeline_.retarget(); }

  void before_primitive();
  void after_primitive();
  void before_list(GLenum mode);
  void after_list_change();
  void before_list_call(std::string_view function);
  void after_list_call();

  void push_group(std::string_view name) { timeline_.push_group(name, may_time()); }
  void pop_group() { timeline_.pop_group(may_time()); }
  void push_debug_group(GLenum source, std::string_view name);

  // Before any call of the game's that begins, ends or asks about a query of `target`.
  void before_query_call(GLenum target);
  // Returns the name to give the driver.
  GLuint before_query_use(GLuint name);
  void note_query(GLenum target, bool open);
  void stop_counting_for_good();

  enum class Sync { kFlush, kFinish, kWait, kSwap, kRelease };
  void before_sync(Sync sync);
  void after_sync();
  // Waits for all results, because there will be no later chance.
  void drain();
  // Times nothing more, but still keeps our queries out of the game's way.
  void abandon();

 private:
  bool may_time() const { return timed_ && can_call(); }

  Driver gl_;
  wire::GpuSettings settings_ = wire::GpuSettings::from_environment();
  QueryPool queries_{gl_};
  ObjectNames names_{gl_};
  Collector collector_{gl_, queries_, settings_.isolated};
  Timeline timeline_{gl_, queries_, names_, collector_, settings_};
  Overlay overlay_{gl_, queries_};

  bool timed_;
  bool has_overlay_ = gl_.version != 0 && gpu::OverlayLink::is_wanted();
  bool has_swapped_ = false;
  bool collection_is_due_ = false;
  bool in_primitive_ = false;
  GLenum list_mode_ = 0;
  bool list_has_open_primitive_ = false;
  std::bitset<3> game_occlusion_queries_;
  bool may_count_ = true;
};

}  // namespace framelens::gl
