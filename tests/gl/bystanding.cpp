// Scenarios that print all that a game can see of OpenGL.
#include <array>
#include <cstdio>

#include "stage.h"

namespace {

void print_error(const char* when) { std::printf("%s: error %x\n", when, glGetError()); }

// Mesa reports every error here too, also one that finds the flag already set.
void print_debug_output() {
  glEnable(GL_DEBUG_OUTPUT);
  glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
  glDebugMessageCallback([](GLenum, GLenum type, GLuint, GLenum, GLsizei, const GLchar* text,
                            const void*) { std::printf("debug %x: %s\n", type, text); },
                         nullptr);
}

void print_state() {
  for (const GLenum name :
       {GL_FRAMEBUFFER_BINDING, GL_RENDERBUFFER_BINDING, GL_TEXTURE_BINDING_2D, GL_ACTIVE_TEXTURE,
        GL_CURRENT_PROGRAM, GL_ARRAY_BUFFER_BINDING, GL_SCISSOR_TEST, GL_DEBUG_GROUP_STACK_DEPTH}) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    std::printf("%x=%d ", name, value);
  }
  std::puts("");
}

GLuint new_query() {
  GLuint query = 0;
  glGenQueries(1, &query);
  return query;
}

GLuint current_query(GLenum target) {
  GLint query = -1;
  glGetQueryiv(target, GL_CURRENT_QUERY, &query);
  return static_cast<GLuint>(query);
}

GLuint result_of(GLuint query) {
  GLuint result = 12345;
  glGetQueryObjectuiv(query, GL_QUERY_RESULT, &result);
  return result;
}

void state(const Stage& stage) {
  print_debug_output();
  const GLuint offscreen = make_framebuffer(kWindowSize, kWindowSize);
  for (int frame = 0; frame < 4; ++frame) {
    if (frame == 2) glEnable(0x1234);  // Its error must still be there after the frame.
    for (const GLuint framebuffer : {offscreen, 0U}) {
      const Group group("part");
      glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
      glScissor(0, 0, kWindowSize, kWindowSize);
      glClear(GL_COLOR_BUFFER_BIT);
      fill(101, 37 + frame, 3);
      print_state();
      print_image();
    }
    swap(stage.window);
    print_state();
    print_error("frame");
  }
}

void mistakes(const Stage& stage) {
  print_debug_output();
  const auto then = [&](const char* what) {
    fill(4, 4);
    print_error(what);
  };
  then("nothing");
  glBindFramebuffer(GL_FRAMEBUFFER, 77);
  then("unknown framebuffer");
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  then("window");
  glEndQuery(GL_SAMPLES_PASSED);
  then("end without begin");
  glPopDebugGroup();
  then("pop without push");
  glDispatchCompute(1, 1, 1);
  then("no compute shader");
  glNewList(0, GL_COMPILE);
  then("list 0");
  GLuint incomplete = 0;
  glGenFramebuffers(1, &incomplete);
  glBindFramebuffer(GL_FRAMEBUFFER, incomplete);
  then("incomplete");
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  swap(stage.window);
  print_error("swap");
}

void own_queries(const Stage& stage) {
  print_debug_output();
  for (const GLenum target :
       {GL_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED_CONSERVATIVE}) {
    const GLuint query = new_query();
    const GLuint timer = new_query();
    glBeginQuery(GL_TIME_ELAPSED, timer);
    {
      const Group group("ours");
      fill(10, 10);
      std::printf("open %u\n", current_query(target));
      fill(10, 10);
    }
    {
      const Group group("theirs");
      fill(1, 1);
      glBeginQuery(target, query);
      fill(101, 37);
      std::printf("open %d %d\n", current_query(target) == query,
                  current_query(GL_TIME_ELAPSED) == timer);
      glEndQuery(target);
    }
    glEndQuery(GL_TIME_ELAPSED);
    swap(stage.window);
    std::printf("result %u\n", result_of(query));

    const GLuint nothing = new_query();
    glBeginQueryIndexed(target, 0, nothing);
    glEndQueryIndexed(target, 0);
    const Group group("conditional");
    for (const GLuint condition : {query, nothing}) {
      glBeginConditionalRender(condition, GL_QUERY_WAIT);
      fill(7, 1);
      glEndConditionalRender();
    }
    print_error("queries");
  }
}

void query_buffer(const Stage& stage) {
  print_debug_output();
  std::array<GLuint, 4> words{1, 2, 3, 4};
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_QUERY_BUFFER, buffer);
  glBufferData(GL_QUERY_BUFFER, sizeof(words), words.data(), GL_DYNAMIC_READ);
  for (int frame = 0; frame < 3; ++frame) {
    fill(101, 37);
    swap(stage.window);
  }
  const GLuint query = new_query();
  glBeginQuery(GL_SAMPLES_PASSED, query);
  glEndQuery(GL_SAMPLES_PASSED);
  glGetQueryObjectuiv(query, GL_QUERY_RESULT, reinterpret_cast<GLuint*>(4));
  glGetBufferSubData(GL_QUERY_BUFFER, 0, sizeof(words), words.data());
  std::printf("buffer %u %u %u %u\n", words[0], words[1], words[2], words[3]);
  print_error("buffer");
}

// The names that the preload has generated are among these.
void invented_names(const Stage& stage) {
  print_debug_output();
  for (int frame = 0; frame < 3; ++frame) {
    {
      const Group group("ours");
      fill(101, 37);
    }
    for (GLuint name = 1; name <= 200; ++name) {
      std::printf("%d", glIsQuery(name));
      if (!is_compat() && name != 64) continue;
      glBeginQuery(GL_SAMPLES_PASSED, name);
      fill(static_cast<int>(name % 100), 1);
      std::printf(" %u", current_query(GL_SAMPLES_PASSED));
      glEndQuery(GL_SAMPLES_PASSED);
    }
    for (GLuint name = 1; name <= 200; ++name) {
      if (is_compat()) std::printf(" %u", result_of(name));
      if (frame == 1) glDeleteQueries(1, &name);
    }
    swap(stage.window);
    print_error("names");
  }
}

void cover() {
  glVertex2f(-1, -1);
  glVertex2f(3, -1);
  glVertex2f(-1, 3);
}

GLuint compile(void (*commands)(), GLenum mode = GL_COMPILE) {
  const GLuint list = glGenLists(1);
  glNewList(list, mode);
  commands();
  glEndList();
  return list;
}

void triangle() {
  glBegin(GL_TRIANGLES);
  cover();
  glEnd();
}

void lists(const Stage& stage) {
  print_debug_output();
  glUseProgram(0);
  glScissor(0, 0, 101, 37);
  for (int frame = 0; frame < 3; ++frame) {
    const GLuint whole = compile(triangle);
    const GLuint corners = compile(cover);
    {
      const Group group("counted");
      triangle();
      glCallList(whole);
      glBegin(GL_TRIANGLES);
      glCallList(corners);
      glEnd();
      glRectf(-1, -1, 1, 1);
    }
    {
      const Group group("executed");
      compile(triangle, GL_COMPILE_AND_EXECUTE);
    }
    print_image();
    swap(stage.window);
    print_error("lists");
  }
}

void odd_lists(const Stage& stage) {
  print_debug_output();
  glUseProgram(0);
  glScissor(0, 0, 101, 37);
  triangle();
  const GLuint counts = compile([] {
    glBeginQuery(GL_SAMPLES_PASSED, 64);
    triangle();
    glEndQuery(GL_SAMPLES_PASSED);
  });
  const GLuint begins = compile([] { glBegin(GL_TRIANGLES); });
  const GLuint corners = compile(cover);
  for (int frame = 0; frame < 3; ++frame) {
    triangle();
    glCallList(counts);
    swap(stage.window);
    glCallList(begins);
    glCallList(corners);
    glEnd();
    std::printf("result %u\n", result_of(64));
    print_error("lists");
  }
}

}  // namespace

Scenarios bystanding_scenarios() {
  return {{"state", state},
          {"mistakes", mistakes},
          {"own-queries", own_queries},
          {"query-buffer", query_buffer},
          {"invented-names", invented_names},
          {"lists", lists},
          {"odd-lists", odd_lists}};
}
