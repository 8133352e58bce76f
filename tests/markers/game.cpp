// A game that places milestones as the script on its stdin says, and prints what it reads back as
// lines of JSON. Its argument is vulkan, core, compatibility or es.
#include <array>
#include <cerrno>
#include <cstdio>
#include <iostream>
#include <sstream>
#include <thread>
#include <vector>

#include "scene.h"

void fail(const std::string& why) {
  std::fprintf(stderr, "markers_game: %s\n", why.c_str());
  std::_Exit(1);
}

namespace {

template <typename Value>
Value next(std::istream& words) {
  Value value{};
  words >> value;
  return value;
}

uint32_t next_place(std::istream& words) {
  const auto word = next<std::string>(words);
  if (word == "outside") return FRAMELENS_OUTSIDE_PASS;
  if (word == "inside") return FRAMELENS_INSIDE_PASS;
  if (word == "multiview") return FRAMELENS_INSIDE_MULTIVIEW_PASS(2);
  return std::stoi(word);
}

std::string json_of(int64_t number) {
  return number == FRAMELENS_UNKNOWN ? "null" : std::to_string(number);
}

std::string json_of(std::string_view text) {
  std::string json = "\"";
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') json += '\\';
    json += byte;
  }
  return json + '"';
}

void print_problem(const char* problem) {
  if (problem != nullptr) std::cout << "{\"problem\": " << json_of(problem) << "}\n";
}

struct Set {
  FramelensMilestones* handle;
  uint64_t next_to_print;
};

void print_news(Set& set) {
  print_problem(framelens_milestones_take_problem(set.handle));
  const FramelensMilestoneFrame* frame = framelens_milestones_last_frame(set.handle);
  if (frame == nullptr || frame->index < set.next_to_print) return;
  set.next_to_print = frame->index + 1;
  const char* method = frame->method == FRAMELENS_METHOD_POLLED ? "polled" : "timestamps";
  for (size_t i = 0; i < frame->count; ++i) {
    const FramelensMilestone& it = *frame->milestones[i];
    std::cout << "{\"frame\": " << frame->index << ", \"name\": " << json_of(it.name)
              << ", \"method\": " << json_of(method)
              << ", \"latency_ns\": " << json_of(frame->latency_ns)
              << ", \"since_start_ns\": " << json_of(it.since_start_ns)
              << ", \"since_previous_ns\": " << json_of(it.since_previous_ns)
              << ", \"pixels\": " << json_of(it.pixels) << ", \"doubts\": " << it.doubts << "}\n";
  }
}

class Game {
 public:
  explicit Game(std::unique_ptr<Scene> scene) : scene_(std::move(scene)) {}

  void run(const std::string& line) {
    std::istringstream words(line);
    const auto command = next<std::string>(words);
    if (command == "create") return create(words);
    if (command == "only") {
      only_ = next<size_t>(words);
    } else if (command == "null-commands") {
      null_commands_ = next<bool>(words);
    } else if (!run_on_scene(command, words)) {
      run_on_sets(command, words);
    }
  }

  void end() {
    scene_->wait_until_idle();
    for (const Set& set : sets_) framelens_milestones_destroy(set.handle);
  }

 private:
  // Its last number is a field that a later release has added.
  void create(std::istream& words) {
    struct {
      FramelensMilestoneOptions known;
      uint32_t later;
    } options{};
    words >> options.known.size >> options.known.method >> options.known.flags >>
        options.known.max_milestones >> options.known.max_frames >> options.known.max_wait_us >>
        options.later;
    const char* problem = "it was not set";
    sets_.push_back({scene_->create(&options.known, &problem), 0});
    if ((problem == nullptr) == (sets_.back().handle == nullptr)) fail("a wrong problem");
    print_problem(problem);
  }

  bool run_on_scene(const std::string& command, std::istream& words) {
    if (command == "pass") {
      scene_->begin_pass(next<std::string>(words));
    } else if (command == "draw") {
      const std::array numbers{next<int>(words), next<int>(words), next<int>(words)};
      scene_->draw(numbers[0], numbers[1], numbers[2]);
    } else if (command == "end-pass") {
      scene_->end_pass();
    } else if (command == "submit") {
      scene_->submit();
    } else if (command == "idle") {
      scene_->wait_until_idle();
    } else if (command == "do") {
      const auto what = next<std::string>(words);
      scene_->special(what, next<int>(words));
    } else if (command == "sleep") {
      std::this_thread::sleep_for(std::chrono::milliseconds(next<int>(words)));
    } else if (command == "echo") {
      std::cout << "{\"echo\": " << json_of(next<std::string>(words)) << "}\n" << std::flush;
    } else {
      return false;
    }
    return true;
  }

  void run_on_sets(const std::string& command, std::istream& words) {
    const uint32_t place = command == "mark" || command == "pixels" ? next_place(words) : 0;
    std::string rest;
    std::getline(words >> std::ws, rest);
    VkCommandBuffer_T* commands =
        null_commands_ || command == "collect" ? nullptr : scene_->commands();
    for (size_t i = 0; i < sets_.size(); ++i) {
      if (only_ != 0 && only_ != i + 1) continue;
      name_ = rest;
      errno = EDOM;
      call(sets_[i].handle, command, commands, place);
      if (errno != EDOM) fail(command + " changed errno");
      name_.assign(name_.size(), '?');  // The library must have copied it.
      print_news(sets_[i]);
    }
  }

  void call(FramelensMilestones* set, const std::string& command, VkCommandBuffer_T* commands,
            uint32_t place) {
    const char* name = name_ == "NULL" ? nullptr : name_.c_str();
    if (command == "begin") return framelens_milestones_begin_frame(set, commands);
    if (command == "mark") return framelens_milestones_mark(set, commands, place, name);
    if (command == "end-pixels") return framelens_milestones_end_pixels(set, commands, name);
    if (command == "end") return framelens_milestones_end_frame(set, commands);
    if (command == "collect") return framelens_milestones_collect(set);
    if (command != "pixels") fail("unknown command " + command);
    framelens_milestones_begin_pixels(set, commands, place, std::stoi(name_));
  }

  std::unique_ptr<Scene> scene_;
  std::vector<Set> sets_;
  size_t only_ = 0;  // The set that calls go to, from 1. With 0 they go to each in turn.
  bool null_commands_ = false;
  std::string name_;
};

}  // namespace

int main(int count, char** arguments) {
  const std::string api = count == 2 ? arguments[1] : "";
  Game game(api == "vulkan" ? make_vulkan_scene() : make_gl_scene(api));
  for (std::string line; std::getline(std::cin, line);) game.run(line);
  game.end();
}
