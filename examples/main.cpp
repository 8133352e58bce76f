// A small game to try framelens on: birds circle a camp fire on a floating island.
//
//   framelens record -- framelens-example
//
// Every use of the SDK is optional. Without them a capture still has frames, GPU work and samples.
#include <framelens/framelens.h>

#include <charconv>
#include <cstdio>
#include <exception>
#include <optional>
#include <string_view>
#include <vector>

#include "flock.h"
#include "job_queue.h"
#include "level.h"
#include "navigation.h"
#include "renderer.h"
#include "window.h"

namespace example {
namespace {

constexpr const char* kUsage =
    "usage: framelens-example [--frames N]\n"
    "Draws N frames (default 300), or with N = 0 runs until its window is closed.\n";
constexpr uint64_t kDefaultFrames = 300;
constexpr uint64_t kFramesPerGoal = 120;
// Time advances by frames, not by the clock, so that every run does the same work.
constexpr float kStepSeconds = 1.0F / 60;

class Game {
 public:
  void update(uint64_t frame) {
    FRAMELENS_ZONE("update");
    if (frame % kFramesPerGoal == 0) choose_goal();
    flock_.step(kStepSeconds, navigation_, jobs_);
    FRAMELENS_COUNTER("birds at the goal", flock_.count_near(goal_));
  }

  std::vector<Box> boxes() const {
    FRAMELENS_ZONE("collect boxes");
    std::vector<Box> all = level_.boxes;
    flock_.add_boxes_to(all);
    return all;
  }

  uint32_t checksum() const { return flock_.checksum(); }

 private:
  // Finding the paths here, on the main thread, makes this frame late. See if framelens says so.
  void choose_goal() {
    FRAMELENS_MARK("new goal");
    goal_angle_ += 2.1F;
    goal_ = on_circle(goal_angle_, 8.5F);
    navigation_.set_goal(goal_);
  }

  Level level_ = build_level();
  Navigation navigation_{level_};
  Flock flock_;
  JobQueue jobs_{2};
  float goal_angle_ = 0;
  Vec3 goal_{};
};

void play(uint64_t frames) {
  FRAMELENS_THREAD_NAME("main");
  Window window("framelens example", {640, 360});
  Game game;
  Renderer renderer(window, game.boxes().size());

  uint64_t frame = 0;
  for (; (frames == 0 || frame < frames) && window.handle_events(); ++frame) {
    game.update(frame);
    renderer.draw(game.boxes(), static_cast<float>(frame) * kStepSeconds);
    FRAMELENS_FRAME();
  }
  std::printf("Drew %lu frames; the flock's checksum is %08x\n", frame, game.checksum());
}

std::optional<uint64_t> parse_frames(const std::vector<std::string_view>& words) {
  if (words.empty()) return kDefaultFrames;
  if (words.size() != 2 || words[0] != "--frames") return std::nullopt;
  uint64_t frames = 0;
  const auto [end, error] = std::from_chars(words[1].begin(), words[1].end(), frames);
  if (error != std::errc() || end != words[1].end()) return std::nullopt;
  return frames;
}

}  // namespace
}  // namespace example

int main(int count, char** arguments) {
  const std::vector<std::string_view> words(arguments + 1, arguments + count);
  const std::optional<uint64_t> frames = example::parse_frames(words);
  if (!frames) {
    const bool asked = words[0] == "--help" || words[0] == "-h";
    std::fputs(example::kUsage, asked ? stdout : stderr);
    return asked ? 0 : 2;
  }
  try {
    example::play(*frames);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "framelens-example: %s\n", error.what());
    return 1;
  }
  return 0;
}
