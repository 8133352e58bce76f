// gl_workloads API SCENARIO: OpenGL work with known answers.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

#include "stage.h"

namespace {

using namespace std::chrono_literals;

constexpr int kFrames = 6;

void draw_frames(Surface window, int count = kFrames) {
  for (int frame = 0; frame < count; ++frame) {
    fill(101, 37);
    swap(window);
  }
}

void plain(const Stage& stage) { draw_frames(stage.window); }

void damage(const Stage& stage) {
  for (const char* function : {"eglSwapBuffersWithDamageKHR", "eglSwapBuffersWithDamageEXT"}) {
    fill(101, 37);
    if (swap_with_damage(stage.window, function)) std::puts(function);
  }
  swap(0);  // Fails, and so is no frame.
}

void passes(const Stage& stage) {
  const GLuint shadows = make_framebuffer(64, 64, "shadow map");
  const GLuint unnamed = make_framebuffer(200, 100);
  for (int frame = 0; frame < kFrames; ++frame) {
    const Group whole("frame");
    glBindFramebuffer(GL_FRAMEBUFFER, shadows);
    glClear(GL_COLOR_BUFFER_BIT);
    fill(10, 10);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);  // Nothing is drawn here, so the pass goes on.
    glBindFramebuffer(GL_FRAMEBUFFER, shadows);
    fill(10, 20);
    {
      const Group scene("scene");
      glBindFramebuffer(GL_FRAMEBUFFER, unnamed);
      fill(101, 37);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    for (const char* name : {"sky", "menu"}) {
      const Group part(name);
      fill(5, name[0] == 's' ? 2 : 4);
    }
    swap(stage.window);
  }
}

void long_groups(const Stage& stage) {
  const Group level("level");
  glPushGroupMarkerEXT(0, "marker");
  draw_frames(stage.window);
  glPopGroupMarkerEXT();
  glPushDebugGroup(GL_DEBUG_SOURCE_API, 0, -1, "refused");
  glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 3, "cut short");
  fill(1, 1);
  glPopDebugGroup();
}

void targets(const Stage& stage) {
  make_framebuffer(64, 32);
  fill(1, 1);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA16F, 80, 40, 0, GL_RGBA, GL_FLOAT, nullptr);
  swap(stage.window);
  fill(2, 1);
  std::array<GLuint, 2> images{};
  glGenRenderbuffers(2, images.data());
  for (const bool depth : {false, true}) {
    glBindRenderbuffer(GL_RENDERBUFFER, images[depth]);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4,
                                     depth ? GL_DEPTH24_STENCIL8 : GL_SRGB8_ALPHA8, 120, 50);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER,
                              depth ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                              GL_RENDERBUFFER, images[depth]);
  }
  fill(101, 37);
  GLint framebuffer = 0;
  glGetIntegerv(GL_FRAMEBUFFER_BINDING, &framebuffer);
  glDeleteFramebuffers(1, reinterpret_cast<GLuint*>(&framebuffer));
  fill(3, 1);
}

void compute(const Stage& stage) {
  const GLuint program = make_program(
      {{GL_COMPUTE_SHADER, "#version 430\nlayout(local_size_x = 1) in; void main() {}"}});
  glObjectLabel(GL_PROGRAM, program, -1, "particles");
  const GLuint source = make_framebuffer(64, 64, "source");
  for (int frame = 0; frame < kFrames; ++frame) {
    glBindFramebuffer(GL_FRAMEBUFFER, source);
    fill(8, 8);
    glUseProgram(program);
    glDispatchCompute(4, 1, 1);
    glUseProgram(stage.program);
    const Group post("post");
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, 64, 64, 0, 0, 64, 64, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    swap(stage.window);
  }
}

void one_to_four(const Stage& stage) {
  const GLuint light = make_framebuffer(256, 256, "light");
  const GLuint heavy = make_framebuffer(256, 256, "heavy");
  for (int frame = 0; frame < 16; ++frame) {
    glBindFramebuffer(GL_FRAMEBUFFER, light);
    fill(256, 256, 100);
    glBindFramebuffer(GL_FRAMEBUFFER, heavy);
    fill(256, 256, 400);
    swap(stage.window);
  }
}

// A GPU needs more work than llvmpipe before that outweighs the call that waits for it.
int speed() {
  const std::string_view renderer = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  return renderer.find("llvmpipe") != std::string_view::npos ? 1 : 200;
}

// Prints how long each frame's work took by the CPU's clock, between idle stretches.
void idle_and_busy(const Stage& stage) {
  for (int frame = 0; frame < 10; ++frame) {
    std::this_thread::sleep_for(30ms);
    const auto start = std::chrono::steady_clock::now();
    fill(kWindowSize, kWindowSize, 1500 * speed());
    glFinish();
    std::printf("%ld\n", (std::chrono::steady_clock::now() - start) / 1ns);
    std::this_thread::sleep_for(30ms);
    swap(stage.window);
  }
}

// Prints how often slow work was still running after the calls at which results are collected.
void runs_ahead(const Stage& /*stage*/) {
  make_framebuffer(256, 256);
  int ahead = 0;
  for (int round = 0; round < 5; ++round) {
    fill(256, 256, 1500);
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    if (glClientWaitSync(fence, 0, 1) == GL_TIMEOUT_EXPIRED) ++ahead;
    glFinish();
  }
  std::printf("%d\n", ahead);
}

// The same for a dispatch, which llvmpipe runs apart from the threads that take timestamps.
void busy_computing(const Stage& stage) {
  glUseProgram(make_program({{GL_COMPUTE_SHADER, R"(#version 430
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer Out { float sum; };
      void main() {
        float value = float(gl_GlobalInvocationID.x);
        for (int i = 0; i < 1000; ++i) value = sin(value) * 3.0 + 1.0;
        sum = value;
      })"}}));
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
  glBufferData(GL_SHADER_STORAGE_BUFFER, sizeof(float), nullptr, GL_DYNAMIC_COPY);
  for (int frame = 0; frame < 10; ++frame) {
    const auto start = std::chrono::steady_clock::now();
    glDispatchCompute(256, speed(), 1);
    glFinish();
    std::printf("%ld\n", (std::chrono::steady_clock::now() - start) / 1ns);
    swap(stage.window);
  }
}

void loading(const Stage& stage) {
  make_framebuffer(16, 16);
  for (int texture = 0; texture < 5; ++texture) {
    glGenerateMipmap(GL_TEXTURE_2D);
    std::this_thread::sleep_for(200ms);
  }
  swap(stage.window);
}

// The game pauses after each frame's last draw, or before it.
template <bool kAfter>
void pauses(const Stage& stage) {
  for (int frame = 0; frame < kFrames; ++frame) {
    glClear(GL_COLOR_BUFFER_BIT);
    if (kAfter) fill(8, 8);
    std::this_thread::sleep_for(100ms);
    if (!kAfter) fill(8, 8);
    swap(stage.window);
  }
}

void new_windows(const Stage& stage) {
  for (int count = 0; count < 3; ++count) {
    const Surface window = make_window();
    make_current(window, stage.context);
    draw_frames(window);
    make_current(0, nullptr);
    destroy_window(window);
  }
}

std::latch plugin_is_starting(1);
std::latch frames_are_drawn(1);

// Makes its first calls of some functions while another thread holds the loader's lock.
void loads_plugin(const Stage& stage) {
  draw_frames(stage.window, 1);
  const auto finish = reinterpret_cast<void (*)()>(look_up("glFinish"));
  alarm(60);
  const std::jthread loader([] { dlopen(std::getenv("PLUGIN"), RTLD_NOW); });
  plugin_is_starting.wait();
  finish();
  glFinish();
  draw_frames(stage.window, kFrames - 1);
  frames_are_drawn.count_down();
}

void two_windows(const Stage& stage) {
  const Surface second = make_window();
  for (int frame = 0; frame < kFrames; ++frame) {
    make_current(stage.window, stage.context);
    draw_frames(stage.window, 2);
    make_current(second, stage.context);
    draw_frames(second, 1);
  }
}

// Three threads with shared contexts draw at once. They never swap, and the last never flushes.
void threads(const Stage& stage) {
  std::vector<std::jthread> workers;
  workers.reserve(3);
  for (const char* name : {"finishes", "flushes", "just ends"}) {
    workers.emplace_back([name, window = make_window(), context = make_context(stage.context)] {
      make_current(window, context);
      prepare_drawing();
      make_framebuffer(64, 64, name);
      for (int piece = 0; piece < 4; ++piece) {
        fill(10, 10);
        if (name[1] == 'i') glFinish();
        if (name[1] == 'l') glFlush();
      }
      if (name[0] == 'j') return;
      make_current(0, nullptr);
      destroy_context(context);
    });
  }
  draw_frames(stage.window);
}

void moving_context(const Stage& stage) {
  make_current(0, nullptr);
  for (int frame = 0; frame < kFrames; ++frame) {
    std::thread([&] {
      make_current(stage.window, stage.context);
      glScissor(0, 0, 101, 37);
      glDrawArrays(GL_TRIANGLES, 0, 3);
      swap(stage.window);
      make_current(0, nullptr);
    }).join();
  }
  destroy_context(stage.context);
}

void forks(const Stage& stage) {
  draw_frames(stage.window, kFrames - 1);
  fill(101, 37);
  if (fork() == 0) std::exit(0);
  int status = 1;
  wait(&status);
  if (status != 0) std::abort();
  swap(stage.window);
}

void released_then_destroyed(const Stage& stage) {
  fill(101, 37, 2000);
  make_current(0, nullptr);
  destroy_context(stage.context);
  _exit(0);
}

void destroyed_while_current(const Stage& stage) {
  fill(101, 36);
  destroy_context(stage.context);
  fill(101, 1);
  make_current(0, nullptr);
  _exit(0);
}

void exits(const Stage& /*stage*/) { fill(101, 37, 2000); }

void closes_display(const Stage& stage) {
  draw_frames(stage.window);
  fill(1, 1);
  close_display();
}

void many_draws(const Stage& /*stage*/) {
  for (int draw = 0; draw < 20'000; ++draw) fill(1, 1);
}

// For bench/gl_cost.py: prints this thread's CPU time for a frame, as the lower quartile of many.
template <int kPasses, int kDraws>
void cost(const Stage& stage) {
  const std::array<GLuint, 2> framebuffers{make_framebuffer(16, 16), make_framebuffer(16, 16)};
  const auto thread_ns = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  };
  std::vector<int64_t> frames_ns(400);
  for (int64_t& frame_ns : frames_ns) {
    frame_ns = -thread_ns();
    for (int pass = 0; pass < kPasses; ++pass) {
      glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[pass % 2]);
      for (int draw = 0; draw < kDraws; ++draw) fill(1, 1);
    }
    swap(stage.window);
    frame_ns += thread_ns();
  }
  std::ranges::sort(frames_ns);
  std::printf("{\"frame_ns\": %ld}\n", frames_ns[frames_ns.size() / 4]);
}

[[gnu::noinline]] void draw_frames_deep_in_the_stack(Surface window) {
  std::array<volatile char, 4096> room;
  room.front() = 0;
  draw_frames(window);
  room.back() = 0;
}

void throwing_callback(const Stage& stage) {
  glEnable(GL_DEBUG_OUTPUT);
  glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
  glDebugMessageCallback([](GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar* text,
                            const void*) { throw std::runtime_error(text); },
                         nullptr);
  try {
    glDrawArrays(GL_TRIANGLES, 0, -1);
  } catch (const std::runtime_error&) {
    std::puts("caught");
  }
  glDisable(GL_DEBUG_OUTPUT);
  draw_frames_deep_in_the_stack(stage.window);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void wait_for_the_render_thread() {
  plugin_is_starting.count_down();
  frames_are_drawn.wait();
}

// NOLINTNEXTLINE(bugprone-exception-escape): an unknown scenario may end the program.
int main(int count, char** words) {
  if (count != 3) return 2;
  Scenarios scenarios{{"plain", plain},
                      {"damage", damage},
                      {"passes", passes},
                      {"long-groups", long_groups},
                      {"targets", targets},
                      {"compute", compute},
                      {"one-to-four", one_to_four},
                      {"idle-and-busy", idle_and_busy},
                      {"runs-ahead", runs_ahead},
                      {"busy-computing", busy_computing},
                      {"loading", loading},
                      {"pauses-after-drawing", pauses<true>},
                      {"pauses-between-draws", pauses<false>},
                      {"new-windows", new_windows},
                      {"loads-plugin", loads_plugin},
                      {"two-windows", two_windows},
                      {"threads", threads},
                      {"moving-context", moving_context},
                      {"forks", forks},
                      {"released-then-destroyed", released_then_destroyed},
                      {"destroyed-while-current", destroyed_while_current},
                      {"exits", exits},
                      {"closes-display", closes_display},
                      {"many-draws", many_draws},
                      {"cost-of-frames", cost<1, 1>},
                      {"cost-of-passes", cost<21, 1>},
                      {"cost-of-draws", cost<1, 1001>},
                      {"throwing-callback", throwing_callback}};
  scenarios.merge(bystanding_scenarios());
  open_display(words[1]);
  Stage stage{.window = make_window(), .context = make_context()};
  make_current(stage.window, stage.context);
  stage.program = prepare_drawing();
  scenarios.at(words[2])(stage);
  return 0;
}
