// Cuts the commands of one context into submits, passes and labels, and puts queries between them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ingame/gl/collector.h"
#include "ingame/gl/object_names.h"
#include "wire/gpu_settings.h"

namespace framelens::gl {

// A submit begins with its first work rather than with the frame, and a pass ends at the first
// stamp after its last draw. Time in which the GPU has nothing to do thus stays out of both.
//
// The context must be current, and not within glBegin or glNewList, unless a method says otherwise.
class Timeline {
 public:
  enum class Work { kClear, kDraw, kDrawWithoutQuery };

  Timeline(const Driver& gl, QueryPool& queries, ObjectNames& names, Collector& collector,
           wire::GpuSettings settings)
      : gl_(gl), queries_(queries), names_(names), collector_(collector), settings_(settings) {}

  // Before work on the draw framebuffer.
  void begin_draw(Work work, std::string_view function);
  // Before work that is outside any pass.
  void begin_command(wire::GpuKind kind, const ObjectName& name);
  // After either.
  void end_work();
  // Around a call in which the driver may wait for the GPU. They call nothing.
  void enter_driver();
  void leave_driver();

  // With `can_stamp` false, these two call nothing and may be used at any time.
  void push_group(std::string_view name, bool can_stamp);
  void pop_group(bool can_stamp);
  size_t group_depth() const { return groups_.size() + groups_left_out_; }

  // The next draw begins a pass, even if its framebuffer is the same. Calls nothing.
  void retarget() { retargeted_ = true; }
  // Ends our occlusion query, so that the game finds none open.
  void stop_counting();
  // Before the driver sends off its work, after which the GPU may idle.
  void end_pass();
  void end_submit();
  bool is_open() const { return batch_.has_value(); }
  // Drops the open submit. Calls nothing.
  void abandon();

 private:
  struct Group {
    std::string name;
    uint32_t span = kNone;  // In the open submit.
    bool reported = false;  // A piece of it is in an earlier submit.
  };

  // A draw or clear, by its number in its pass.
  struct Place {
    bool operator==(const Place&) const = default;
    GLuint framebuffer;
    uint32_t call;
  };

  // Then the GPU starts on a span at once, and our own cost matters less.
  bool keeps_pace() const { return settings_.isolated || gl_.is_software; }
  bool open();
  void finish_work();
  void cut_if_long();
  uint32_t stamp(bool leaves_pass);
  uint32_t issue_stamp(bool leaves_pass);
  uint32_t stamp_after_work();
  uint32_t innermost_group() const { return groups_.empty() ? kNone : groups_.back().span; }
  void begin_group(Group& group, uint32_t parent, uint32_t first);
  void begin_pass();
  void name_pass();
  void resume_pass();
  void count(Work work);
  void end_command();

  const Driver& gl_;
  QueryPool& queries_;
  ObjectNames& names_;
  Collector& collector_;
  wire::GpuSettings settings_;

  std::optional<Batch> batch_;
  bool refused_ = false;  // The submit could not be opened, and is not tried again.
  std::vector<Group> groups_;
  size_t groups_left_out_ = 0;
  uint32_t pass_ = kNone;  // The span that a draw on the same framebuffer would go on with.
  GLuint pass_framebuffer_ = 0;
  uint32_t samples_per_pixel_ = 1;
  uint32_t command_ = kNone;
  uint32_t draws_ = 0;
  uint32_t calls_in_pass_ = 0;
  std::optional<Place> pause_;  // After which the game paused until the end of the last submit.
  int64_t work_ended_ns_ = 0;
  int64_t left_driver_ns_ = 0;
  bool in_driver_ = false;
  bool pass_is_unnamed_ = false;
  bool retargeted_ = false;
  bool has_unstamped_work_ = false;
  bool has_deferred_work_ = false;  // Some of that work may wait for a rasteriser thread.
  bool counting_ = false;
};

}  // namespace framelens::gl
