#include "ingame/gl/timeline.h"

#include <utility>

#include "ingame/gl/notes.h"
#include "ingame/runtime/clock.h"
#include "ingame/runtime/runtime.h"

namespace framelens::gl {
namespace {

using wire::GpuCounting;
using wire::GpuKind;

constexpr size_t kMostGroups = 64;
constexpr size_t kMostNameBytes = 200;
// A context may never swap nor flush. Its work is then cut into submits of this size or age.
constexpr size_t kMostQueries = 32'768;
constexpr int64_t kLongestSubmitNs = 2'000'000'000;
constexpr uint32_t kDrawsBetweenCuts = 1024;
constexpr int64_t kLeastPauseNs = 1'000'000;

}  // namespace

bool Timeline::open() {
  if (batch_) return true;
  if (refused_ || !runtime::recording()) return false;
  batch_ = collector_.begin();
  refused_ = !batch_;
  if (refused_) return false;
  batch_->counts_draws = settings_.counting != GpuCounting::kOff;
  batch_->counts_pixels = batch_->counts_draws && gl_.counts_samples;
  if (batch_->counts_draws && !gl_.counts_samples) say(Note::kNoPixelCounts);
  uint32_t parent = kNone;
  for (Group& group : groups_) {
    begin_group(group, parent, 0);  // The caller makes that stamp.
    parent = group.span;
  }
  return true;
}

void Timeline::cut_if_long() {
  if (!batch_) return;
  if (batch_->stamps.size() + batch_->counts.size() < kMostQueries &&
      runtime::monotonic_ns() - batch_->submitted_ns < kLongestSubmitNs) {
    return;
  }
  end_submit();
  collector_.collect(1);
}

void Timeline::enter_driver() {
  if (std::exchange(in_driver_, true) || !batch_ || batch_->stamps.empty()) return;
  batch_->stamps.back().game_ns += runtime::monotonic_ns() - left_driver_ns_;
}

void Timeline::leave_driver() {
  if (std::exchange(in_driver_, false) && batch_) left_driver_ns_ = runtime::monotonic_ns();
}

uint32_t Timeline::stamp(bool leaves_pass) {
  const bool was_in_driver = in_driver_;
  enter_driver();
  const uint32_t index = issue_stamp(leaves_pass);
  if (!was_in_driver) leave_driver();
  return index;
}

uint32_t Timeline::issue_stamp(bool leaves_pass) {
  stop_counting();
  const auto index = static_cast<uint32_t>(batch_->stamps.size());
  Stamp& made = batch_->stamps.emplace_back();
  made.issued_ns = runtime::monotonic_ns();
  if (pass_ != kNone && batch_->spans[pass_].last == kNone) batch_->spans[pass_].last = index;
  has_unstamped_work_ = false;
  if (gl_.timestamp_bits != 0) made.query = queries_.take(QueryUse::kTimestamp);
  const bool must_wait = std::exchange(has_deferred_work_, false);
  if (made.query == 0) return index;
  if (gl_.is_software && !must_wait && gl_.GetInteger64v != nullptr) {
    GLint64 now = 0;
    gl_.GetInteger64v(GL_TIMESTAMP, &now);
    made.issued_ticks = static_cast<uint64_t>(now);
  }
  gl_.QueryCounter(made.query, GL_TIMESTAMP);
  if (settings_.isolated) {
    gl_.Finish();
  } else if (gl_.is_software && (leaves_pass || pass_ == kNone)) {
    // llvmpipe takes a timestamp with the last tile of the scene that it is in. That scene must
    // neither hold the work that follows, nor wait for it.
    gl_.Flush();
  }
  return index;
}

uint32_t Timeline::stamp_after_work() {
  return has_unstamped_work_ ? stamp(false) : static_cast<uint32_t>(batch_->stamps.size() - 1);
}

void Timeline::begin_group(Group& group, uint32_t parent, uint32_t first) {
  group.span = batch_->add({.kind = GpuKind::kLabel,
                            .first = first,
                            .group = parent,
                            .continued = std::exchange(group.reported, true),
                            .named_by_game = true},
                           group.name);
}

void Timeline::push_group(std::string_view name, bool can_stamp) {
  if (groups_.size() == kMostGroups) {
    ++groups_left_out_;
    return;
  }
  if (can_stamp) cut_if_long();
  Group group{.name = std::string(name.substr(0, kMostNameBytes))};
  if (can_stamp ? open() : is_open()) {
    const auto last = static_cast<uint32_t>(batch_->stamps.size() - 1);
    begin_group(group, innermost_group(), can_stamp ? stamp(false) : last);
    has_unstamped_work_ = true;  // It may hold uploads, which are not intercepted.
  }
  groups_.push_back(std::move(group));
}

void Timeline::pop_group(bool can_stamp) {
  if (groups_left_out_ > 0) {
    --groups_left_out_;
    return;
  }
  if (groups_.empty()) return;
  if (batch_) {
    const auto last = static_cast<uint32_t>(batch_->stamps.size() - 1);
    batch_->spans[innermost_group()].last = can_stamp ? stamp_after_work() : last;
  }
  groups_.pop_back();
}

void Timeline::begin_pass() {
  retargeted_ = false;
  calls_in_pass_ = 0;
  const uint32_t first = stamp(true);
  pass_ = batch_->add({.kind = GpuKind::kPass, .first = first, .group = innermost_group()}, {});
  pass_framebuffer_ = names_.bound();
  pass_is_unnamed_ = true;
}

void Timeline::name_pass() {
  pass_is_unnamed_ = false;
  if (pass_ == kNone) return;
  const Target& target = names_.draw_target();
  batch_->set_name(batch_->spans[pass_], target.name.text);
  batch_->spans[pass_].named_by_game = target.name.by_game;
  pass_framebuffer_ = target.framebuffer;
  samples_per_pixel_ = target.samples_per_pixel;
}

// The stamps since the pass's last draw turn out to lie inside it.
void Timeline::resume_pass() {
  std::vector<Span>& spans = batch_->spans;
  Span& pass = spans[pass_];
  for (size_t i = std::exchange(pass.last, kNone); i < batch_->stamps.size(); ++i) {
    batch_->stamps[i].between_draws = true;
  }
  while (pass.group != kNone && spans[pass.group].last != kNone) {
    pass.group = spans[pass.group].group;
  }
}

void Timeline::count(Work work) {
  Stamp& stretch = batch_->stamps.back();
  ++stretch.draws;
  if (!batch_->counts_pixels || counting_) return;
  const GLuint query = work == Work::kDraw ? queries_.take(QueryUse::kSamples) : 0;
  if (query == 0) {
    stretch.uncounted = true;
    return;
  }
  batch_->counts.push_back(
      {query, static_cast<uint32_t>(batch_->stamps.size() - 1), samples_per_pixel_});
  gl_.BeginQuery(GL_SAMPLES_PASSED, query);
  counting_ = true;
}

void Timeline::stop_counting() {
  if (std::exchange(counting_, false)) gl_.EndQuery(GL_SAMPLES_PASSED);
}

void Timeline::begin_draw(Work work, std::string_view function) {
  if (keeps_pace()) enter_driver();
  const bool elsewhere = retargeted_ || names_.bound() != pass_framebuffer_;
  if (elsewhere || pass_ == kNone || ++draws_ % kDrawsBetweenCuts == 0) cut_if_long();
  if (!open()) return;
  const bool begins_pass = elsewhere || pass_ == kNone;
  if (begins_pass) begin_pass();
  // Asking about a framebuffer makes Mesa validate more state than a clear does, and in 22.3 that
  // changes which way up gl_FragCoord is. After the clear, or before a draw, it changes nothing.
  if (pass_is_unnamed_ && work != Work::kClear) name_pass();

  if (work != Work::kClear && settings_.counting == GpuCounting::kDraws) {
    const ObjectName& program = names_.current_program();
    gpu::Name name;
    name << function << " " << program.text;
    const uint32_t first = begins_pass ? batch_->spans[pass_].first : stamp(false);
    command_ = batch_->add({.kind = GpuKind::kDraw, .first = first, .group = innermost_group()},
                           name.view());
  }
  if (batch_->spans[pass_].last != kNone) resume_pass();
  if (work != Work::kClear) count(work);
  ++calls_in_pass_;
  has_unstamped_work_ = has_deferred_work_ = true;
}

void Timeline::begin_command(GpuKind kind, const ObjectName& name) {
  if (keeps_pace()) enter_driver();
  cut_if_long();
  if (!open()) return;
  const uint32_t first = stamp(true);
  pass_ = kNone;
  // A software driver has finished a dispatch when the call returns.
  has_deferred_work_ = kind != GpuKind::kDispatch;
  command_ = batch_->add(
      {.kind = kind, .first = first, .group = innermost_group(), .named_by_game = name.by_game},
      name.text);
}

void Timeline::end_command() {
  const uint32_t last = stamp(false);
  batch_->spans[std::exchange(command_, kNone)].last = last;
}

void Timeline::finish_work() {
  if (pass_is_unnamed_) name_pass();
  if (command_ != kNone) end_command();
}

// Only the next call shows that a draw was the last, and a stamp is then too late to leave out a
// frame limiter's sleep. So one goes where the game paused in the submit before.
void Timeline::end_work() {
  finish_work();
  if (!in_driver_) return;
  if (has_unstamped_work_ && pass_ != kNone && pause_ == Place{pass_framebuffer_, calls_in_pass_}) {
    stamp(true);
  }
  leave_driver();
  work_ended_ns_ = left_driver_ns_;
}

void Timeline::end_pass() {
  if (!batch_) return;
  finish_work();
  stamp_after_work();
  pass_ = kNone;
}

void Timeline::end_submit() {
  refused_ = false;
  if (!batch_) return;
  const bool paused =
      keeps_pace() && pass_ != kNone && runtime::monotonic_ns() - work_ended_ns_ > kLeastPauseNs;
  pause_ = paused ? std::optional(Place{pass_framebuffer_, calls_in_pass_}) : std::nullopt;
  end_pass();
  for (Span& span : batch_->spans) {
    if (span.last == kNone) span.last = static_cast<uint32_t>(batch_->stamps.size() - 1);
  }
  collector_.add(std::move(*batch_));
  batch_.reset();
}

void Timeline::abandon() {
  batch_.reset();
  pass_ = command_ = kNone;
  has_unstamped_work_ = false;
}

}  // namespace framelens::gl
