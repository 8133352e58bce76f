#include "ingame/gl/context.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <utility>

#include "ingame/gl/notes.h"

namespace framelens::gl {
namespace {

using Work = Timeline::Work;

// Contexts share their display lists, and what a list does when called cannot be seen.
constinit std::atomic<bool> lists_hold_queries{false};
constinit std::atomic<bool> lists_hold_open_primitives{false};

// At most one query of any of these may be open.
constexpr std::array<GLenum, 3> kOcclusionTargets{GL_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED,
                                                  GL_ANY_SAMPLES_PASSED_CONSERVATIVE};

size_t occlusion_index(GLenum target) {
  return std::ranges::find(kOcclusionTargets, target) - kOcclusionTargets.begin();
}

bool vulkan_layer_times(const Driver& gl) {
  return gl.is_zink && std::getenv("FRAMELENS_NO_VULKAN") == nullptr;
}

}  // namespace

Context::Context(Driver driver)
    : gl_(std::move(driver)), timed_(gl_.version != 0 && !vulkan_layer_times(gl_)) {}

Context::~Context() {
  if (has_results_to_come()) say(Note::kContextGone);
}

void Context::before_clear() {
  if (may_time()) timeline_.begin_draw(Work::kClear, {});
}

void Context::before_draw(std::string_view function) {
  if (!may_time()) return;
  const bool odd_lists = lists_hold_queries || lists_hold_open_primitives;
  const bool game_counts = game_occlusion_queries_.any() || !may_count_;
  if (!odd_lists && !game_counts) return timeline_.begin_draw(Work::kDraw, function);
  timeline_.stop_counting();
  timeline_.begin_draw(Work::kDrawWithoutQuery, function);
  if (!gl_.counts_samples || settings_.counting == wire::GpuCounting::kOff) return;
  if (game_counts) say(Note::kGameCountsPixels);
  if (lists_hold_queries) say(Note::kQueriesInLists);
}

void Context::before_dispatch() {
  if (may_time() && gl_.has_compute) {
    timeline_.begin_command(wire::GpuKind::kDispatch, names_.current_program());
  }
}

void Context::before_transfer(std::string_view function) {
  if (may_time()) timeline_.begin_command(wire::GpuKind::kTransfer, {std::string(function)});
}

void Context::before_primitive() {
  if (!gl_.is_legacy) return;
  before_draw("glBegin");
  if (list_mode_ != 0) list_has_open_primitive_ = true;
  if (list_mode_ != GL_COMPILE) in_primitive_ = true;
}

void Context::after_primitive() {
  if (list_mode_ != 0) list_has_open_primitive_ = false;
  if (list_mode_ != GL_COMPILE) in_primitive_ = false;
  after_work();
}

void Context::before_list(GLenum mode) {
  if (!gl_.is_legacy || !can_call()) return;
  timeline_.stop_counting();
  if (timed_ && mode == GL_COMPILE_AND_EXECUTE)
    timeline_.begin_draw(Work::kDrawWithoutQuery, "glNewList");
}

// The call may have failed, so the driver is asked.
void Context::after_list_change() {
  if (!gl_.is_legacy || in_primitive_) return;
  list_mode_ = gl_.integer(GL_LIST_INDEX) != 0 ? gl_.binding(GL_LIST_MODE) : 0;
  if (list_mode_ == 0 && std::exchange(list_has_open_primitive_, false)) {
    lists_hold_open_primitives = true;
    if (timed_) say(Note::kPrimitivesAcrossLists);
  }
  after_work();
}

void Context::before_list_call(std::string_view function) {
  if (gl_.is_legacy) before_draw(function);
}

// Until the next glEnd or swap, there is no telling whether a primitive is open.
void Context::after_list_call() {
  if (gl_.is_legacy && lists_hold_open_primitives && list_mode_ != GL_COMPILE) in_primitive_ = true;
  after_work();
}

// A push that the driver refuses must not unbalance our stack.
void Context::push_debug_group(GLenum source, std::string_view name) {
  if ((source == GL_DEBUG_SOURCE_APPLICATION || source == GL_DEBUG_SOURCE_THIRD_PARTY) &&
      std::cmp_less_equal(name.size(), gl_.most_group_bytes) &&
      std::cmp_less(timeline_.group_depth(), gl_.most_groups)) {
    push_group(name);
  }
}

void Context::before_query_call(GLenum target) {
  if (can_call() && occlusion_index(target) < kOcclusionTargets.size()) timeline_.stop_counting();
}

GLuint Context::before_query_use(GLuint name) {
  if (in_primitive_) return queries_.to_driver(name);
  if (list_mode_ != 0) queries_.reserve(name);
  return queries_.to_driver_or_make(name);
}

// Whether the game's call succeeded is not known, so a query counts as open from any attempt to
// begin it until an attempt to end it. Our pixels may then be unknown, but we cause no error.
void Context::note_query(GLenum target, bool open) {
  const size_t index = occlusion_index(target);
  if (index == kOcclusionTargets.size()) return;
  if (list_mode_ != 0) lists_hold_queries = true;
  if (list_mode_ != GL_COMPILE) game_occlusion_queries_[index] = open;
}

void Context::stop_counting_for_good() {
  before_query_call(GL_SAMPLES_PASSED);
  may_count_ = false;
}

void Context::before_sync(Sync sync) {
  if (sync == Sync::kSwap && lists_hold_open_primitives) in_primitive_ = false;
  has_swapped_ |= sync == Sync::kSwap;
  if (!may_time()) return;
  timeline_.enter_driver();
  // The GPU idles after glFinish. A context that never swaps has no other ends to its submits.
  collection_is_due_ = !has_swapped_ || (sync != Sync::kFlush && sync != Sync::kWait);
  if (collection_is_due_) {
    timeline_.end_submit();
  } else if (sync == Sync::kFlush) {
    timeline_.end_pass();
  }
}

void Context::after_sync() {
  if (std::exchange(collection_is_due_, false)) collector_.collect();
  timeline_.leave_driver();
}

void Context::drain() {
  if (!may_time()) return;
  timeline_.end_submit();
  collector_.drain();
}

void Context::abandon() {
  timed_ = false;
  collection_is_due_ = false;
  timeline_.abandon();
  collector_.forget();
}

}  // namespace framelens::gl
