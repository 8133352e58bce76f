#include "ingame/markers/marker_set.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "ingame/runtime/clock.h"
#include "ingame/runtime/runtime.h"

namespace framelens::markers {
namespace {

using runtime::monotonic_ns;

constexpr uint32_t kMostViews = 32;
constexpr uint32_t kMostSamples = 64;

// A nap lasts about 70 µs with the kernel's slack. That is too coarse for short work, so the wait
// spins for a while after each marker.
constexpr int64_t kSpinNs = 2'000'000;
constexpr timespec kNap{.tv_nsec = 20'000};

std::optional<uint32_t> views_at(uint32_t place) {
  if (place == FRAMELENS_OUTSIDE_PASS) return 0;
  const uint32_t views = place - FRAMELENS_INSIDE_MULTIVIEW_PASS(0);
  return views >= 1 && views <= kMostViews ? std::optional(views) : std::nullopt;
}

uint32_t queries_of(const Marker& marker) { return std::max(marker.views, 1U); }

// A name that is too long is cut between two characters.
void copy_name(const char* text, Name& name) {
  if (text == nullptr) return;
  size_t size = strnlen(text, name.size() - 1);
  for (int i = 0; i < 3 && size > 0 && (text[size] & 0xC0) == 0x80; ++i) --size;
  std::copy_n(text, size, name.data());
}

// A thread that is preempted between the two clocks tries again.
std::optional<ClockReading> read_both_clocks(Device& device) {
  constexpr int64_t kLongestReadNs = 200'000;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const int64_t before_ns = monotonic_ns();
    const std::optional<uint64_t> ticks = device.read_clock();
    if (!ticks) break;
    const int64_t took_ns = monotonic_ns() - before_ns;
    if (took_ns <= kLongestReadNs) return ClockReading{*ticks, before_ns + took_ns / 2};
  }
  return std::nullopt;
}

}  // namespace

MarkerSet::MarkerSet(std::unique_ptr<Device> device, const Settings& settings)
    : device_(std::move(device)),
      settings_(settings),
      results_(device_->description(), settings.max_milestones),
      frames_(settings.max_frames),
      markers_(size_t{settings.max_frames} * settings.queries_per_frame()) {}

MarkerSet::~MarkerSet() {
  if (in_frame_) abandon_frame();
  take_finished(0);
  for (uint32_t age = 0; age < unfinished_; ++age) {
    if (!unfinished(age).settled) lose(unfinished(age).milestones, Problem::kNeverRan);
  }
}

Problem MarkerSet::take_problem() { return std::exchange(problem_, Problem::kNone); }

void MarkerSet::report(Problem problem) {
  if (problem_ == Problem::kNone) problem_ = problem;
  tell_sessions(problem);
}

void MarkerSet::lose(uint32_t milestones, Problem problem) {
  report(problem);
  if (milestones > 0 && runtime::recording()) runtime::count_lost(wire::Source::kGpu, milestones);
}

Problem MarkerSet::check_call(Commands commands) const {
  if (commands == nullptr && is_vulkan()) return Problem::kNoCommands;
  return in_frame_ ? Problem::kNone : Problem::kNoFrame;
}

Problem MarkerSet::check_room(const Marker& marker) const {
  if (open_ == nullptr) return Problem::kTooManyFrames;
  const bool fits = open_->next_query + queries_of(marker) < settings_.queries_per_frame();
  return fits ? Problem::kNone : Problem::kTooManyMilestones;
}

void MarkerSet::begin_frame(Commands commands) {
  if (check_call(commands) == Problem::kNoCommands) return report(Problem::kNoCommands);
  if (in_frame_) abandon_frame();
  take_finished(0);
  in_frame_ = true;
  const uint64_t index = frames_begun_++;
  if (unfinished_ == frames_.size()) return report(Problem::kTooManyFrames);

  open_ = &unfinished(unfinished_++);
  const auto slot = static_cast<uint32_t>(open_ - frames_.data());
  *open_ = {.storage = &markers_[size_t{slot} * settings_.queries_per_frame()],
            .slot = slot,
            .index = index,
            .issued_ns = monotonic_ns(),
            .next_query = 1};
  if (!is_polled()) open_->clock = read_both_clocks(*device_);
  first_unseen_ = 0;
  Marker& start = open_->storage[0] = {.earliest_ns = open_->issued_ns};
  device_->begin_frame(commands, *open_);
  report(device_->place(commands, *open_, start));
  poll(*open_);
}

void MarkerSet::mark(Commands commands, uint32_t place, const char* name) {
  if (const Problem problem = check_call(commands); problem != Problem::kNone) {
    return lose(1, problem);
  }
  const std::optional<uint32_t> views = views_at(place);
  if (!views) return lose(1, Problem::kBadPlace);
  // Timestamps could go there. Refusing them too makes a game behave alike on every device.
  if (bracket_) return lose(1, Problem::kInsideBracket);
  add(commands, {.views = *views}, name);
}

void MarkerSet::add(Commands commands, const Marker& marker, const char* name) {
  if (const Problem problem = check_room(marker); problem != Problem::kNone) {
    return lose(1, problem);
  }
  Marker& added = open_->storage[++open_->milestones] = marker;
  added.query = open_->next_query;
  open_->next_query += queries_of(marker);
  copy_name(name, added.name);
  if (is_polled()) added.earliest_ns = monotonic_ns();
  report(device_->place(commands, *open_, added));
  poll(*open_);
}

void MarkerSet::begin_pixels(Commands commands, uint32_t place, uint32_t samples) {
  if (const Problem problem = check_call(commands); problem != Problem::kNone) {
    return report(problem);
  }
  if (bracket_) {
    ++bracket_->nested;
    return report(Problem::kInsideBracket);
  }
  const std::optional<uint32_t> views = views_at(place);
  if (!views) return report(Problem::kBadPlace);

  bracket_ = {.commands = commands, .marker = {.views = *views, .samples = samples}};
  Problem problem = check_room(bracket_->marker);
  if (samples > kMostSamples || (samples == 0 && is_vulkan())) problem = Problem::kBadSamples;
  if (problem == Problem::kNone) {
    bracket_->marker.query = open_->next_query;
    problem = device_->begin_pixels(commands, *open_, bracket_->marker);
  }
  bracket_->counting = problem == Problem::kNone;
  report(problem);
}

void MarkerSet::end_pixels(Commands commands, const char* name) {
  if (const Problem problem = check_call(commands); problem != Problem::kNone) {
    return lose(1, problem);
  }
  if (!bracket_) return lose(1, Problem::kBracketNotBegun);
  if (bracket_->nested > 0) {
    --bracket_->nested;
    return lose(1, Problem::kInsideBracket);
  }
  if (is_vulkan() && commands != bracket_->commands) return report(Problem::kBracketElsewhere);

  if (bracket_->counting) {
    report(device_->end_pixels(commands, *open_, bracket_->marker));
  } else {
    bracket_->marker.samples = 0;
  }
  add(commands, bracket_->marker, name);
  bracket_.reset();
}

// A Vulkan query can be ended only where it began, and the game may have left that place.
void MarkerSet::drop_bracket(Commands commands) {
  if (!bracket_) return;
  const bool in_reach =
      !is_vulkan() || (commands == bracket_->commands && bracket_->marker.views == 0);
  if (bracket_->counting && in_reach) device_->end_pixels(commands, *open_, bracket_->marker);
  bracket_.reset();
  lose(1, Problem::kBracketNotEnded);
}

void MarkerSet::end_frame(Commands commands) {
  if (const Problem problem = check_call(commands); problem != Problem::kNone) {
    return report(problem);
  }
  drop_bracket(commands);
  in_frame_ = false;
  if (open_ == nullptr) return device_->skip_frame(commands, frames_begun_ - 1);

  Frame& frame = *std::exchange(open_, nullptr);
  frame.ended = true;
  frame.markers().back() = {.query = settings_.queries_per_frame() - 1};
  device_->end_frame(commands, frame);
  poll(frame);
}

// Part of it may have been submitted, so it keeps its slot until it is over.
void MarkerSet::abandon_frame() {
  lose(open_ != nullptr ? open_->milestones : 0, Problem::kFrameNotEnded);
  drop_bracket(nullptr);
  in_frame_ = false;
  if (open_ != nullptr) std::exchange(open_, nullptr)->settled = true;
}

// The GPU passes markers in order, so only the oldest is worth asking about. One that could not be
// placed is known to be passed when the next is.
void MarkerSet::poll(const Frame& frame) {
  if (!is_polled()) return;
  const std::span<Marker> markers = frame.markers();
  for (uint32_t next = first_unseen_; next < markers.size(); ++next) {
    if (!markers[next].placed) continue;
    const int64_t asked_ns = monotonic_ns();
    if (!device_->has_passed(frame, markers[next])) {
      last_miss_ns_ = asked_ns;
      return;
    }
    const int64_t seen_ns = monotonic_ns();
    for (; first_unseen_ <= next; ++first_unseen_) {
      Marker& marker = markers[first_unseen_];
      const int64_t before_ns = first_unseen_ > 0 ? markers[first_unseen_ - 1].earliest_ns : 0;
      marker.earliest_ns =
          std::max({marker.earliest_ns, before_ns, marker.placed ? last_miss_ns_ : 0});
      marker.seen_ns = seen_ns;
    }
  }
}

// Returns whether the frame is over.
bool MarkerSet::wait_for(const Frame& frame, int64_t wait_ns) {
  const int64_t start_ns = monotonic_ns();
  for (int64_t now_ns = start_ns;; now_ns = monotonic_ns()) {
    poll(frame);
    if (device_->is_over(frame)) {
      poll(frame);
      return true;
    }
    if (now_ns - start_ns >= wait_ns) return false;
    const int64_t news_ns = first_unseen_ > 0 ? *frame.storage[first_unseen_ - 1].seen_ns : 0;
    if (now_ns - std::max(news_ns, start_ns) < kSpinNs) {
      __builtin_ia32_pause();
    } else {
      syscall(SYS_nanosleep, &kNap, nullptr);  // libc's is a cancellation point.
    }
  }
}

void MarkerSet::settle(Frame& frame, bool over) {
  frame.settled = true;
  if (over && !device_->read(frame)) return lose(frame.milestones, Problem::kNeverRan);
  const bool all_timed = results_.publish(frame);
  if (!over) report(Problem::kWaitRanOut);
  if (!all_timed && !is_polled()) report(Problem::kBadTimestamp);
}

void MarkerSet::take_finished(int64_t wait_ns) {
  if (open_ != nullptr) {
    poll(*open_);
  } else if (is_polled() && unfinished_ > 0 && !unfinished(unfinished_ - 1).settled) {
    Frame& newest = unfinished(unfinished_ - 1);
    settle(newest, wait_for(newest, wait_ns));
  }
  while (unfinished_ > 0 && &unfinished(0) != open_ && device_->is_over(unfinished(0))) {
    if (!unfinished(0).settled) settle(unfinished(0), true);
    oldest_ = (oldest_ + 1) % settings_.max_frames;
    --unfinished_;
  }
}

}  // namespace framelens::markers
