// overlay_gl API BITS SAMPLES [srgb]: clears windows to one colour, and does as it is told. It ends
// with a message if a swap changes any state or raises an error.
//
//   open W H, resize N W H, close N
//   shot N PATH   the window's pixels, as the X server has them
//   awkward       from now on, leaves the state as unhelpful as it can before each swap
//   names         uses names that it never generated, and checks from now on that they stay its own
//   renderer
#include <array>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "orders.h"
#include "stage.h"

namespace {

constexpr GLuint kOwnNames = 24;

void expect(bool condition, const char* what, unsigned detail = 0) {
  if (condition) return;
  std::printf("= %s %#x\n", what, detail);
  std::fflush(stdout);
  std::_Exit(3);
}

// Whatever glGetFloatv answers to, found by trying every number.
class AllState {
 public:
  using Values = std::vector<std::array<GLfloat, 4>>;

  AllState() {
    std::vector<GLfloat> room(1 << 16);
    for (GLenum name = 0x0A00; name < 0x9700; ++name) {
      if (name >= GL_NUM_DEVICE_UUIDS_EXT && name <= GL_DEVICE_NODE_MASK_EXT)
        continue;  // llvmpipe crashes.
      const bool moves_alone = name == GL_TIMESTAMP || name == 0x8FBB /* GPU_DISJOINT */ ||
                               (name >= 0x9047 && name <= 0x904B) ||
                               (name >= 0x87FB && name <= 0x87FD) /* memory */;
      glGetFloatv(name, room.data());
      if (glGetError() == GL_NO_ERROR && !moves_alone) names_.push_back(name);
    }
    expect(names_.size() > 50, "too little state was found");
  }

  Values read() {
    Values values;
    for (const GLenum name : names_) {
      std::fill_n(room_.begin(), 4, 0.0F);
      glGetFloatv(name, room_.data());
      values.push_back({room_[0], room_[1], room_[2], room_[3]});
    }
    return values;
  }

  void compare(const Values& before) {
    const Values after = read();
    for (size_t i = 0; i < names_.size(); ++i) {
      // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): some are NaN.
      const bool is_same = std::memcmp(&before[i], &after[i], sizeof(after[i])) == 0;
      expect(is_same, "the swap changed", names_[i]);
    }
  }

 private:
  std::vector<GLenum> names_;
  std::vector<GLfloat> room_ = std::vector<GLfloat>(1 << 16);
};

struct Pane {
  Surface surface;
  int width;
  int height;
};

class Puppet {
 public:
  int open(int width, int height) {
    panes_[opened_] = {make_window(), width, height};
    resize(opened_, width, height);
    if (context_ == nullptr) context_ = make_context();
    make_current(current_ = panes_[opened_].surface, context_);
    if (!state_) state_.emplace();
    return opened_++;
  }

  void resize(int number, int width, int height) {
    Pane& pane = panes_.at(number) = {panes_.at(number).surface, width, height};
    show_window(pane.surface, number * 700, width, height);
  }

  void close(int number) {
    make_current(current_ = 0, nullptr);
    destroy_window(panes_.at(number).surface);
    panes_.erase(number);
  }

  void shoot(int number, const std::string& path) {
    for (int frame = 0; frame < 3; ++frame) draw();
    glFinish();
    const Pane& pane = panes_.at(number);
    const std::string pixels = window_pixels(pane.surface, pane.width, pane.height);
    save_bytes(path, pixels.data(), pixels.size());
  }

  // The program is deleted while in use, so that it could never be put back.
  void become_awkward() {
    glDeleteProgram(prepare_drawing());
    offscreen_ = make_framebuffer(16, 16);
    glGenBuffers(1, &unpack_buffer_);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, unpack_buffer_);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, 16, nullptr, GL_STATIC_DRAW);
    for (const GLenum name :
         {GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS, GL_UNPACK_ALIGNMENT})
      glPixelStorei(name, 8);
    glActiveTexture(GL_TEXTURE3);
    bind_new_texture();
    glEnable(GL_BLEND);
    glBlendFunc(GL_ZERO, GL_ZERO);
    glScissor(0, 0, 1, 1);
  }

  void take_names() {
    for (GLuint name = 1; name <= kOwnNames; ++name) {
      const std::array<GLuint, 1> pixel{name};
      glBindTexture(GL_TEXTURE_2D, name);
      glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
      // Desktop OpenGL allows a framebuffer's name to be made up only through the old extension.
      is_es() ? glBindFramebuffer(GL_FRAMEBUFFER, name)
              : reinterpret_cast<PFNGLBINDFRAMEBUFFEREXTPROC>(look_up("glBindFramebufferEXT"))(
                    GL_FRAMEBUFFER, name);
      glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name, 0);
    }
    has_names_ = true;
  }

  void draw() {
    for (const auto& [number, pane] : panes_) {
      if (current_ != pane.surface) make_current(current_ = pane.surface, context_);
      for (GLuint name = 1; has_names_ && name <= kOwnNames; ++name) {
        GLuint pixel = 0;
        glBindFramebuffer(GL_FRAMEBUFFER, name);
        glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
        expect(pixel == name, "this name was lost:", name);
      }
      glBindFramebuffer(GL_FRAMEBUFFER, 0);
      set_obstacles(false);
      glViewport(0, 0, pane.width, pane.height);
      glClearColor(1, 0, 1, 1);
      glClear(GL_COLOR_BUFFER_BIT);
      set_obstacles(true);
      const AllState::Values before = state_->read();
      expect(glGetError() == GL_NO_ERROR, "the test raised an error");
      swap(pane.surface);
      const GLenum error = glGetError();
      expect(error == GL_NO_ERROR, "the swap raised", error);
      state_->compare(before);
      check_hidden_state();
    }
  }

 private:
  static void bind_new_texture() {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
  }

  void set_obstacles(bool on) const {
    if (offscreen_ == 0) return;
    const auto set = on ? glEnable : glDisable;
    for (const GLenum capability : {GL_SCISSOR_TEST, GL_RASTERIZER_DISCARD}) set(capability);
    if (!is_es()) set(GL_FRAMEBUFFER_SRGB);
    if (!is_es()) glDisablei(GL_SCISSOR_TEST, 1);
    const GLboolean writes = on ? GL_FALSE : GL_TRUE;
    glColorMask(writes, writes, writes, writes);
    const GLenum buffer = on ? GL_NONE : GL_BACK;
    is_es() ? glDrawBuffers(1, &buffer) : glDrawBuffer(buffer);
    if (on) glBindFramebuffer(GL_FRAMEBUFFER, offscreen_);
  }

  // What glGetFloatv does not reach as things are.
  void check_hidden_state() const {
    if (offscreen_ == 0) return;
    expect(is_es() || (glIsEnabledi(GL_SCISSOR_TEST, 1) == GL_FALSE &&
                       glIsEnabledi(GL_SCISSOR_TEST, 2) == GL_TRUE),
           "the swap changed other viewports");
    GLint buffer = -1;
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glGetIntegerv(GL_DRAW_BUFFER0, &buffer);
    expect(buffer == GL_NONE, "the swap changed the window's draw buffer to", buffer);
  }

  std::map<int, Pane> panes_;
  int opened_ = 0;
  void* context_ = nullptr;
  Surface current_ = 0;
  std::optional<AllState> state_;
  GLuint offscreen_ = 0;
  GLuint unpack_buffer_ = 0;
  bool has_names_ = false;
};

std::string obey(Puppet& puppet, std::string_view verb, std::istringstream& order) {
  if (verb == "renderer") return reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  if (verb == "awkward") puppet.become_awkward();
  if (verb == "names") puppet.take_names();
  const int first = take<int>(order);
  if (verb == "open") return std::to_string(puppet.open(first, take<int>(order)));
  if (verb == "resize") {
    const int width = take<int>(order);
    puppet.resize(first, width, take<int>(order));
  }
  if (verb == "close") puppet.close(first);
  if (verb == "shot") puppet.shoot(first, take<std::string>(order));
  return "done";
}

}  // namespace

int main(int count, char** words) {
  if (count < 4) return 2;
  open_display(words[1], {std::stoi(words[2]), std::stoi(words[3]), count > 4});
  Puppet puppet;
  answer(std::to_string(getpid()));
  for (;; puppet.draw()) {
    auto order = next_order();
    if (!order) continue;
    const auto verb = take<std::string>(*order);
    if (verb == "quit") return 0;
    answer(obey(puppet, verb, *order));
  }
}
