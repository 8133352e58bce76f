#include <GL/glcorearb.h>

#include <array>
#include <initializer_list>
#include <vector>

#include "selftest/bench.h"
#include "selftest/gl_context.h"
#include "selftest/report.h"

// Looks a function up once, since the program has one context.
#define FRAMELENS_GL(function)                                                                     \
  [this] {                                                                                         \
    static const auto found = reinterpret_cast<decltype(&(function))>(context_.lookup(#function)); \
    return found;                                                                                  \
  }()

namespace framelens::selftest {
namespace {

// The same work as in shaders/.
constexpr const char* kCoverVert = R"(
void main() {
  gl_Position = vec4(float(gl_VertexID & 1) * 4.0 - 1.0, float(gl_VertexID & 2) * 2.0 - 1.0, 0, 1);
})";
constexpr const char* kChurn = R"(
precision highp float;
precision highp int;
uniform uint steps;
uint churn(uint state) {
  for (uint i = 0u; i < steps; ++i) state = (state ^ state >> 7) * 2654435761u + i;
  return state;
})";
constexpr const char* kChurnFrag = R"(
out vec4 colour;
void main() {
  colour = vec4(float(churn(uint(gl_FragCoord.x) + 256u * uint(gl_FragCoord.y)) & 255u) / 255.0);
})";
constexpr const char* kChurnComp = R"(
layout(local_size_x = 64) in;
layout(std430, binding = 0) writeonly buffer Result { uint result; };
void main() {
  uint state = churn(gl_GlobalInvocationID.x + 16384u * gl_GlobalInvocationID.y);
  if (state == 0x9e3779b9u) result = state;
})";

// A submit is a frame, and a pass a stretch of drawing to one framebuffer.
class GlBench final : public Bench {
 public:
  explicit GlBench(std::string_view key) : context_(open_gl_context(key)) {
    const bool es = context_.embedded;
    drawing_ = link(es ? "#version 300 es" : "#version 330 core",
                    {{GL_VERTEX_SHADER, kCoverVert}, {GL_FRAGMENT_SHADER, kChurnFrag}});
    if (integer(GL_MAJOR_VERSION) * 10 + integer(GL_MINOR_VERSION) >= (es ? 31 : 43)) {
      computing_ =
          link(es ? "#version 310 es" : "#version 430 core", {{GL_COMPUTE_SHADER, kChurnComp}});
    }
    if (!has_extension("GL_KHR_debug")) {
      give_up("it lacks GL_KHR_debug, which the test needs: pass --no-self-test to skip it");
    }
    GLuint no_vertices = 0;
    FRAMELENS_GL(glGenVertexArrays)(1, &no_vertices);
    FRAMELENS_GL(glBindVertexArray)(no_vertices);
    FRAMELENS_GL(glViewport)(0, 0, kTargetSide, kTargetSide);
    // Without blending, a driver may skip every triangle but the last.
    FRAMELENS_GL(glEnable)(GL_BLEND);
    FRAMELENS_GL(glBlendFunc)(GL_ONE, GL_ONE);
    const GLuint shared = make_texture();
    for (Slot& slot : slots_) {
      slot = {make_target(make_texture()), make_target(shared), make_buffer(GL_COPY_WRITE_BUFFER)};
    }
    make_buffer(GL_COPY_READ_BUFFER);
    run({}, Shape::kOneSubmit, false);
  }

  // The preload reads a frame's times some frames later.
  ~GlBench() override {
    for (int frame = 0; frame < 8; ++frame) run({}, Shape::kOneSubmit, false);
    context_.destroy();
  }

  bool can_do(Work work) const override { return work != Work::kDispatch || computing_ != 0; }

  int64_t run(std::span<const Piece> pieces, Shape shape, bool labelled) override {
    const int64_t start_ns = now_ns();
    for (size_t i = 0; i < pieces.size(); ++i) {
      if (i > 0 && shape == Shape::kSubmits) context_.swap();
      const Piece& piece = pieces[i];
      const Slot& slot = slots_[piece.slot];
      if (labelled) {
        FRAMELENS_GL(glPushDebugGroup)(GL_DEBUG_SOURCE_APPLICATION, 0, -1, piece.name.c_str());
      }
      if (piece.work == Work::kDrawing && (i == 0 || shape != Shape::kOnePass)) {
        const GLuint target = shape == Shape::kOneTarget ? slot.shared : slot.target;
        name(GL_FRAMEBUFFER, target, shape == Shape::kOnePass ? "unnamed" : piece.name);
        FRAMELENS_GL(glBindFramebuffer)(GL_FRAMEBUFFER, target);
      }
      add(piece, slot.buffer);
      if (labelled) FRAMELENS_GL(glPopDebugGroup)();
    }
    context_.swap();
    FRAMELENS_GL(glFinish)();
    const int64_t time_ns = now_ns() - start_ns;
    if (const GLenum error = FRAMELENS_GL(glGetError)(); error != GL_NO_ERROR) {
      give_up("OpenGL gave error " + std::to_string(error) + ": see whether glxgears works");
    }
    return time_ns;
  }

 private:
  // What one piece of a sequence writes to.
  struct Slot {
    GLuint target;
    GLuint shared;  // A framebuffer of its own, on the texture that all slots share.
    GLuint buffer;
  };

  GLint integer(GLenum name) const {
    GLint value = 0;
    FRAMELENS_GL(glGetIntegerv)(name, &value);
    return value;
  }

  bool has_extension(std::string_view name) const {
    for (GLint i = 0; i < integer(GL_NUM_EXTENSIONS); ++i) {
      const GLubyte* extension = FRAMELENS_GL(glGetStringi)(GL_EXTENSIONS, i);
      if (reinterpret_cast<const char*>(extension) == name) return true;
    }
    return false;
  }

  GLuint link(const char* version,
              std::initializer_list<std::pair<GLenum, const char*>> stages) const {
    const GLuint program = FRAMELENS_GL(glCreateProgram)();
    for (const auto& [stage, body] : stages) {
      const GLuint shader = FRAMELENS_GL(glCreateShader)(stage);
      const std::array parts{version, kChurn, body};
      FRAMELENS_GL(glShaderSource)(shader, parts.size(), parts.data(), nullptr);
      FRAMELENS_GL(glCompileShader)(shader);
      FRAMELENS_GL(glAttachShader)(program, shader);
    }
    FRAMELENS_GL(glLinkProgram)(program);
    GLint linked = 0;
    FRAMELENS_GL(glGetProgramiv)(program, GL_LINK_STATUS, &linked);
    if (linked == 0) give_up("it did not compile the test's shaders: try a newer driver");
    return program;
  }

  GLuint make_texture() const {
    GLuint texture = 0;
    FRAMELENS_GL(glGenTextures)(1, &texture);
    FRAMELENS_GL(glBindTexture)(GL_TEXTURE_2D, texture);
    FRAMELENS_GL(glTexImage2D)
    (GL_TEXTURE_2D, 0, GL_RGBA8, kTargetSide, kTargetSide, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    return texture;
  }

  GLuint make_target(GLuint texture) const {
    GLuint target = 0;
    FRAMELENS_GL(glGenFramebuffers)(1, &target);
    FRAMELENS_GL(glBindFramebuffer)(GL_FRAMEBUFFER, target);
    const auto attach = FRAMELENS_GL(glFramebufferTexture2D);
    attach(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    return target;
  }

  GLuint make_buffer(GLenum binding) const {
    const std::vector<char> bytes(size_t{kMostSteps} * kBytesPerStep, 1);
    GLuint buffer = 0;
    FRAMELENS_GL(glGenBuffers)(1, &buffer);
    FRAMELENS_GL(glBindBuffer)(binding, buffer);
    FRAMELENS_GL(glBufferData)(binding, std::ssize(bytes), bytes.data(), GL_STATIC_COPY);
    return buffer;
  }

  void name(GLenum type, GLuint object, const std::string& text) const {
    FRAMELENS_GL(glObjectLabel)(type, object, -1, text.c_str());
  }

  void use(GLuint program, const Piece& piece) const {
    name(GL_PROGRAM, program, piece.name);
    FRAMELENS_GL(glUseProgram)(program);
    FRAMELENS_GL(glUniform1ui)(FRAMELENS_GL(glGetUniformLocation)(program, "steps"), piece.steps);
  }

  void add(const Piece& piece, GLuint buffer) const {
    if (piece.work == Work::kDrawing) {
      use(drawing_, piece);
      FRAMELENS_GL(glDrawArraysInstanced)(GL_TRIANGLES, 0, 3, static_cast<GLsizei>(piece.copies));
    } else if (piece.work == Work::kDispatch) {
      use(computing_, piece);
      FRAMELENS_GL(glBindBufferBase)(GL_SHADER_STORAGE_BUFFER, 0, buffer);
      FRAMELENS_GL(glDispatchCompute)(kGroupsPerCopy, piece.copies, 1);
    } else {
      name(GL_BUFFER, buffer, piece.name);
      FRAMELENS_GL(glBindBuffer)(GL_COPY_WRITE_BUFFER, buffer);
      const auto copy = FRAMELENS_GL(glCopyBufferSubData);
      const GLsizeiptr bytes = GLsizeiptr{piece.steps} * kBytesPerStep;
      for (uint32_t i = 0; i < piece.copies; ++i) {
        copy(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, bytes);
      }
    }
  }

  GlContext context_;
  GLuint drawing_ = 0;
  GLuint computing_ = 0;
  std::array<Slot, kPieces> slots_{};
};

}  // namespace

std::unique_ptr<Bench> open_gl(std::string_view key) { return std::make_unique<GlBench>(key); }

}  // namespace framelens::selftest
