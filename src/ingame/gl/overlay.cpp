#include "ingame/gl/overlay.h"

#include <algorithm>

#include "ingame/gpu/reporting.h"
#include "ingame/runtime/clock.h"

namespace framelens::gl {
namespace {

constexpr wire::PixelFormat kPictureFormat{.layout = wire::PixelLayout::kRgba8, .is_bottom_up = 1};
constexpr int64_t kMeasureIntervalNs = 100'000'000;
// XDestroyWindow is not intercepted.
constexpr int64_t kAbandonedNs = 10'000'000'000;
constexpr uint64_t kLongestBlitNs = 2'000'000'000;

// Turns a capability off for its own lifetime. With several viewports, only the first one's.
class SwitchedOff {
 public:
  SwitchedOff(const Driver& gl, GLenum capability, bool exists)
      : gl_(gl),
        capability_(capability),
        was_on_(exists && gl.blit.IsEnabled(capability) == GL_TRUE) {
    if (was_on_) set(gl_.blit.Disable, gl_.blit.DisableViewport);
  }
  SwitchedOff(const SwitchedOff&) = delete;
  SwitchedOff& operator=(const SwitchedOff&) = delete;
  ~SwitchedOff() {
    if (was_on_) set(gl_.blit.Enable, gl_.blit.EnableViewport);
  }

 private:
  void set(void (*all)(GLenum), void (*one)(GLenum, GLuint)) const {
    capability_ == GL_SCISSOR_TEST&& one != nullptr ? one(capability_, 0) : all(capability_);
  }

  const Driver& gl_;
  GLenum capability_;
  bool was_on_;
};

// The game may have left the window with no buffer to draw to, or with the front one.
class BackBuffer {
 public:
  explicit BackBuffer(const Driver& gl) : gl_(gl), games_(gl.binding(GL_DRAW_BUFFER0)) {
    const bool is_front = games_ == GL_FRONT || games_ == GL_FRONT_LEFT;
    is_changed_ =
        (games_ == GL_NONE || is_front) &&
        (gl.is_es || (gl.integer(GL_DOUBLEBUFFER) != 0 && gl.binding(GL_DRAW_BUFFER1) == GL_NONE));
    if (is_changed_) choose(GL_BACK);
  }
  BackBuffer(const BackBuffer&) = delete;
  BackBuffer& operator=(const BackBuffer&) = delete;
  ~BackBuffer() {
    if (is_changed_) choose(games_);
  }

 private:
  void choose(GLenum buffer) const {
    gl_.is_es ? gl_.blit.DrawBuffers(1, &buffer) : gl_.blit.DrawBuffer(buffer);
  }

  const Driver& gl_;
  GLenum games_;
  bool is_changed_;
};

// OpenGL ES encodes whatever is written to such a window, so the picture must be decoded first.
bool window_encodes(const Driver& gl) {
  GLint encoding = GL_LINEAR;
  if (gl.is_es) {
    gl.GetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, GL_BACK,
                                           GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, &encoding);
  }
  return encoding == GL_SRGB;
}

// Fills the bound texture.
void define_texture(const Driver& gl, const gpu::OverlayLink::Offer& offer) {
  constexpr std::array<std::pair<GLenum, GLint>, 4> kPacking{{{GL_UNPACK_ALIGNMENT, 4},
                                                              {GL_UNPACK_ROW_LENGTH, 0},
                                                              {GL_UNPACK_SKIP_ROWS, 0},
                                                              {GL_UNPACK_SKIP_PIXELS, 0}}};
  auto games = kPacking;
  for (auto& [name, value] : games)
    gl.blit.PixelStorei(name, std::exchange(value, gl.integer(name)));
  gl.blit.TexImage2D(GL_TEXTURE_2D, 0, window_encodes(gl) ? GL_SRGB8_ALPHA8 : GL_RGBA8,
                     offer.picture.width, offer.picture.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     offer.pixels.data());
  for (const auto& [name, value] : games) gl.blit.PixelStorei(name, value);
}

}  // namespace

Overlay::Window::Window(uintptr_t its_handle, SwappedWindow::Size its_size)
    : handle(its_handle), size(its_size), link(size.width, size.height, kPictureFormat) {}

Overlay::Window& Overlay::window_for(const SwappedWindow& swapped, int64_t now_ns) {
  windows_.remove_if([&](const Window& window) {
    if (window.handle == swapped.handle || now_ns - window.swapped_ns < kAbandonedNs) return false;
    delete_framebuffer(window.framebuffer);
    for (const GLuint query : window.stamps) {
      if (query != 0) queries_.give_back(QueryUse::kTimestamp, query);
    }
    return true;
  });
  const auto found = std::ranges::find(windows_, swapped.handle, &Window::handle);
  Window& window =
      found != windows_.end() ? *found : windows_.emplace_back(swapped.handle, swapped.size());
  window.swapped_ns = now_ns;
  return window;
}

// A game that is resized changes its viewport.
void Overlay::measure(Window& window, const SwappedWindow& swapped, int64_t now_ns) const {
  std::array<GLint, 4> viewport{};
  gl_.GetIntegerv(GL_VIEWPORT, viewport.data());
  if (viewport == window.viewport && now_ns - window.measured_ns < kMeasureIntervalNs) return;
  window.viewport = viewport;
  window.measured_ns = now_ns;
  window.size = swapped.size();
  window.link.describe(window.size.width, window.size.height, kPictureFormat);
}

void Overlay::delete_framebuffer(GLuint name) {
  for (Window& window : windows_) {
    if (name == 0 || window.framebuffer != name) continue;
    gl_.blit.DeleteFramebuffers(1, &name);
    window.framebuffer = 0;
    window.generation = 0;
  }
}

// The texture's name is given up at once, since a game may use names that it never generated. Its
// storage lives on in a framebuffer that is not bound then (OpenGL 4.6, section 5.1.3).
bool Overlay::upload(Window& window, const gpu::OverlayLink::Offer& offer) const {
  const Driver::Blit& gl = gl_.blit;
  const GLuint games_texture = gl_.binding(GL_TEXTURE_BINDING_2D);
  const GLuint games_buffer = gl_.binding(GL_PIXEL_UNPACK_BUFFER_BINDING);
  // What another context has deleted could not be bound again.
  if ((games_texture != 0 && gl.IsTexture(games_texture) == GL_FALSE) ||
      (games_buffer != 0 && gl.IsBuffer(games_buffer) == GL_FALSE) ||
      std::max(offer.picture.width, offer.picture.height) > gl_.integer(GL_MAX_TEXTURE_SIZE)) {
    return false;
  }
  GLuint texture = 0;
  gl.GenTextures(1, &texture);
  gl.BindTexture(GL_TEXTURE_2D, texture);
  if (games_buffer != 0) gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  define_texture(gl_, offer);
  if (games_buffer != 0) gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, games_buffer);
  gl.BindTexture(GL_TEXTURE_2D, games_texture);
  const bool is_whole = window.link.is_whole(offer);
  if (is_whole) {
    if (window.framebuffer == 0) gl.GenFramebuffers(1, &window.framebuffer);
    gl.BindFramebuffer(GL_READ_FRAMEBUFFER, window.framebuffer);
    gl.FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    gl.BindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    window.picture = offer.picture;
    window.generation = offer.generation;
  }
  gl.DeleteTextures(1, &texture);
  return is_whole;
}

void Overlay::blit(const Window& window) const {
  const SwitchedOff scissor(gl_, GL_SCISSOR_TEST, true);
  const SwitchedOff discard(gl_, GL_RASTERIZER_DISCARD, true);
  const SwitchedOff encoding(gl_, GL_FRAMEBUFFER_SRGB, !gl_.is_es);
  const BackBuffer back(gl_);
  const gpu::OverlayPlace place = gpu::place(window.picture, window.size.width, window.size.height);
  const auto width = static_cast<GLint>(place.width);
  const auto height = static_cast<GLint>(place.height);
  const auto left = static_cast<GLint>(place.x);
  const auto top = static_cast<GLint>(window.size.height - place.y);
  gl_.blit.BindFramebuffer(GL_READ_FRAMEBUFFER, window.framebuffer);
  gl_.blit.BlitFramebuffer(0, window.picture.height - height, width, window.picture.height, left,
                           top - height, left + width, top, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void Overlay::stamp(GLuint& query) {
  query = queries_.take(QueryUse::kTimestamp);
  if (query != 0) gl_.QueryCounter(query, GL_TIMESTAMP);
  if (gl_.is_software) gl_.Flush();  // As in Timeline::issue_stamp().
}

void Overlay::read_stamps(Window& window) {
  if (window.stamps[0] == 0 || window.stamps[1] == 0) return;
  const QueryBufferAside aside(gl_);
  GLuint available = GL_FALSE;
  if (!aside.stuck())
    gl_.GetQueryObjectuiv(window.stamps[1], GL_QUERY_RESULT_AVAILABLE, &available);
  if (available == GL_FALSE) return;
  std::array<GLuint64, 2> ticks{};
  for (size_t i = 0; i < ticks.size(); ++i) {
    gl_.GetQueryObjectui64v(window.stamps[i], GL_QUERY_RESULT, &ticks[i]);
    queries_.give_back(QueryUse::kTimestamp, std::exchange(window.stamps[i], 0));
  }
  if (ticks[1] - ticks[0] < kLongestBlitNs) window.link.add_gpu_time(ticks[1] - ticks[0]);
}

// A picture's first blit is timed for them all. A window's first is not: the driver compiles there.
void Overlay::show_new(Window& window, const gpu::OverlayLink::Offer& offer) {
  const gpu::ApiZone zone(gpu::OverlayLink::kUploadZone);
  const bool has_blitted = window.framebuffer != 0;
  const bool is_timed =
      upload(window, offer) && has_blitted && gl_.timestamp_bits != 0 && window.stamps[0] == 0;
  if (is_timed) stamp(window.stamps[0]);
  if (window.framebuffer != 0) blit(window);
  if (is_timed) stamp(window.stamps[1]);
}

void Overlay::draw(const SwappedWindow& swapped) {
  using enum wire::OverlayObstacle;
  const int64_t start_ns = runtime::monotonic_ns();
  Window& window = window_for(swapped, start_ns);
  const auto offer = window.link.look(start_ns);
  if (!gl_.can_blit) return window.link.refuse(kOldGl);
  if (!swapped.is_current) return window.link.refuse(kNotCurrent);
  if (!offer) return;
  const gpu::OverlayLink::Charge charge(window.link);
  measure(window, swapped, start_ns);
  read_stamps(window);
  const GLuint games_draw = gl_.binding(GL_DRAW_FRAMEBUFFER_BINDING);
  const GLuint games_read = gl_.binding(GL_READ_FRAMEBUFFER_BINDING);
  if (games_draw != 0) gl_.blit.BindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
  if (gl_.is_es && gl_.integer(GL_SAMPLE_BUFFERS) != 0) {
    window.link.refuse(kMultisampledEs);
  } else if (offer->generation != window.generation) {
    show_new(window, *offer);
  } else {
    blit(window);
  }
  gl_.blit.BindFramebuffer(GL_READ_FRAMEBUFFER, games_read);
  if (games_draw != 0) gl_.blit.BindFramebuffer(GL_DRAW_FRAMEBUFFER, games_draw);
}

}  // namespace framelens::gl
