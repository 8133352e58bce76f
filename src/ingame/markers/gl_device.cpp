// Markers in an OpenGL or OpenGL ES context. They make only calls that cannot fail, and so never
// need glGetError, which would clear the game's flag.
#include <algorithm>

#include "ingame/markers/gl_context.h"
#include "ingame/runtime/clock.h"

namespace framelens::markers {
namespace {

// While a query buffer is bound, glGetQueryObject writes into it, and takes a pointer for an
// offset.
class NoQueryBuffer {
 public:
  explicit NoQueryBuffer(const GlContext& gl)
      : gl_(gl), bound_(gl.BindBuffer != nullptr ? gl.integer(GL_QUERY_BUFFER_BINDING) : 0) {
    if (bound_ != 0) gl_.BindBuffer(GL_QUERY_BUFFER, 0);
  }
  NoQueryBuffer(const NoQueryBuffer&) = delete;
  NoQueryBuffer& operator=(const NoQueryBuffer&) = delete;
  ~NoQueryBuffer() {
    if (bound_ != 0) gl_.BindBuffer(GL_QUERY_BUFFER, bound_);
  }

 private:
  const GlContext& gl_;
  GLuint bound_;
};

class GlDevice final : public Device {
 public:
  explicit GlDevice(const Settings& settings)
      : queries_(settings.queries_per_frame()),
        names_(size_t{2} * queries_ * settings.max_frames) {}

  ~GlDevice() override {
    if (named_) gl_.DeleteQueries(static_cast<GLsizei>(names_.size()), names_.data());
  }

  Problem open(FramelensGlLoader loader, const Settings& settings) {
    if (names_.empty()) return Problem::kOutOfMemory;
    const Problem problem = gl_.load(loader, settings, description_);
    named_ = problem == Problem::kNone;
    if (named_) gl_.GenQueries(static_cast<GLsizei>(names_.size()), names_.data());
    return problem;
  }

  void begin_frame(Commands /*commands*/, const Frame& /*frame*/) override {}

  Problem place(Commands /*commands*/, const Frame& frame, Marker& marker) override {
    if (!description_.polled) {
      gl_.QueryCounter(marker_name(frame, marker), GL_TIMESTAMP);
      marker.placed = true;
    } else if (!gl_.has_active_occlusion_query()) {
      gl_.BeginQuery(gl_.occlusion_targets[0], marker_name(frame, marker));
      gl_.EndQuery(gl_.occlusion_targets[0]);
      marker.placed = true;
    }
    if (description_.isolated) {
      gl_.Finish();
      // The wait has watched it, as a poll would have.
      if (description_.polled && marker.placed) marker.earliest_ns = runtime::monotonic_ns();
    } else if (description_.polled) {
      gl_.Flush();
    }
    return marker.placed ? Problem::kNone : Problem::kGamesQuery;
  }

  Problem begin_pixels(Commands /*commands*/, const Frame& frame, const Marker& marker) override {
    if (!gl_.counts_samples) return Problem::kNoPixelCounts;
    if (gl_.has_active_occlusion_query()) return Problem::kGamesQuery;
    gl_.BeginQuery(GL_SAMPLES_PASSED, pixel_name(frame, marker));
    return Problem::kNone;
  }

  Problem end_pixels(Commands /*commands*/, const Frame& frame, Marker& marker) override {
    // If the game tried a query of its own in the bracket, its glEndQuery has ended ours.
    if (gl_.active_query(GL_SAMPLES_PASSED) != pixel_name(frame, marker)) {
      marker.samples = 0;
      return Problem::kGamesQuery;
    }
    gl_.EndQuery(GL_SAMPLES_PASSED);
    if (marker.samples == 0) marker.samples = std::max(gl_.integer(GL_SAMPLES), 1);
    return Problem::kNone;
  }

  // The closing marker is needed only to bound the time of a last one that could not be placed.
  void end_frame(Commands commands, const Frame& frame) override {
    if (!frame.storage[frame.milestones].placed) place(commands, frame, frame.markers().back());
  }

  void skip_frame(Commands /*commands*/, uint64_t /*index*/) override {}

  bool has_passed(const Frame& frame, const Marker& marker) override {
    const NoQueryBuffer unbound(gl_);
    return is_available(marker_name(frame, marker));
  }

  // Only queries of one type are promised to finish in order, so each is asked.
  bool is_over(const Frame& frame) override {
    const NoQueryBuffer unbound(gl_);
    return std::ranges::all_of(frame.markers(), [&](const Marker& marker) {
      return (!marker.placed || marker.seen_ns || is_available(marker_name(frame, marker))) &&
             (marker.samples == 0 || is_available(pixel_name(frame, marker)));
    });
  }

  // A context that is lost calls every query available, and gives no results.
  bool read(const Frame& frame) override {
    const NoQueryBuffer unbound(gl_);
    for (Marker& marker : frame.markers()) {
      if (marker.placed) {
        marker.ticks = result_of(marker_name(frame, marker));
        if (!marker.ticks) return false;
      }
      if (marker.samples != 0) marker.samples_passed = result_of(pixel_name(frame, marker));
    }
    return true;
  }

  std::optional<uint64_t> read_clock() override {
    GLint64 ticks = 0;
    if (description_.calibrated) gl_.GetInteger64v(GL_TIMESTAMP, &ticks);
    return ticks != 0 ? std::optional<uint64_t>(ticks) : std::nullopt;
  }

 private:
  // A query keeps the type of its first use, so markers and brackets have their own.
  GLuint marker_name(const Frame& frame, const Marker& marker) const {
    return names_[size_t{2} * (frame.slot * queries_ + marker.query)];
  }
  GLuint pixel_name(const Frame& frame, const Marker& marker) const {
    return names_[size_t{2} * (frame.slot * queries_ + marker.query) + 1];
  }

  bool is_available(GLuint name) const {
    GLuint available = GL_FALSE;
    gl_.GetQueryObjectuiv(name, GL_QUERY_RESULT_AVAILABLE, &available);
    return available != GL_FALSE;
  }

  // The largest value is also that of a counter that has overflowed.
  std::optional<uint64_t> result_of(GLuint name) const {
    if (gl_.GetQueryObjectui64v != nullptr) {
      GLuint64 result = UINT64_MAX;
      gl_.GetQueryObjectui64v(name, GL_QUERY_RESULT, &result);
      return result != UINT64_MAX ? std::optional(result) : std::nullopt;
    }
    GLuint result = UINT32_MAX;
    gl_.GetQueryObjectuiv(name, GL_QUERY_RESULT, &result);
    return result != UINT32_MAX ? std::optional<uint64_t>(result) : std::nullopt;
  }

  GlContext gl_;
  uint32_t queries_;  // Of each type, in each slot.
  HeapArray<GLuint> names_;
  bool named_ = false;
};

}  // namespace

Problem open_gl(FramelensGlLoader loader, const Settings& settings,
                std::unique_ptr<Device>& device) {
  auto opened = std::make_unique<GlDevice>(settings);
  const Problem problem = opened ? opened->open(loader, settings) : Problem::kOutOfMemory;
  if (problem == Problem::kNone) device = std::move(opened);
  return problem;
}

}  // namespace framelens::markers
