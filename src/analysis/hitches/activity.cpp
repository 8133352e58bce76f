#include "analysis/hitches/activity.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"

namespace framelens::analysis {
namespace {

using enum CauseKind;
using ThreadIs = Stretch::State;

// Time without samples is judged in steps of this, or in this many if it is long.
constexpr int64_t kStepNs = 500 * kMicrosecond;
constexpr int64_t kMostSteps = 1000;
// A wait up to this long may have ended before the recorder looked at it.
constexpr int64_t kShortWaitNs = 4 * kMillisecond;
// A game may start threads for every frame, which are then looked up by time.
constexpr int64_t kBriefLifeNs = 2 * kSecond;
// How far from a sample of page faults the kernel's time counts as theirs. Huge pages take long.
constexpr int64_t kNearFaultsNs = kMillisecond;
constexpr int64_t kFarFaultsNs = 50 * kMillisecond;

model::TimeRange life_of(const model::Thread& thread) {
  return {thread.first_seen_ns.value_or(0), thread.end_ns.value_or(INT64_MAX)};
}

// The fallback sampler notes how long each wait lasted. Between them the thread ran.
std::vector<Stretch> polled_stretches(const model::Thread& thread, model::TimeRange range) {
  std::vector<Stretch> stretches;
  const auto add = [&](int64_t end_ns, ThreadIs state, const model::Wait* wait) {
    end_ns = std::min(end_ns, range.end_ns);
    if (end_ns <= range.start_ns) return;
    stretches.push_back({.time = {std::exchange(range.start_ns, end_ns), end_ns},
                         .state = state,
                         .stack = wait,
                         .wait = wait});
  };
  const auto& waits = thread.system.waits;
  auto wait = std::ranges::upper_bound(waits, range.start_ns, {}, &model::Wait::time_ns);
  for (wait -= wait != waits.begin() ? 1 : 0; wait != waits.end() && wait->time_ns < range.end_ns;
       ++wait) {
    add(wait->time_ns, ThreadIs::kRunning, nullptr);
    add(wait->time_ns + wait->duration_ns,
        wait->kind == capture::WaitKind::kReady ? ThreadIs::kPreempted : ThreadIs::kBlocked,
        &*wait);
  }
  add(range.end_ns, ThreadIs::kRunning, nullptr);
  return stretches;
}

// The recorder sees only some of a run of short waits, and those stand for the others.
void share_short_waits(std::vector<Stretch>& stretches) {
  const auto is_short = [](const Stretch& stretch) {
    return stretch.state == ThreadIs::kBlocked && stretch.time.duration_ns() <= kShortWaitNs;
  };
  const auto pass_on = [&](auto&& in_order) {
    const model::Wait* seen = nullptr;
    for (Stretch& stretch : in_order) {
      if (!is_short(stretch)) continue;
      if (stretch.wait != nullptr) seen = stretch.wait;
      if (stretch.stack != nullptr || seen == nullptr ||
          std::abs(seen->time_ns - stretch.time.start_ns) > 2 * kShortWaitNs)
        continue;
      stretch.stack = stretch.wait = seen;
    }
  };
  pass_on(stretches);
  pass_on(std::ranges::subrange(stretches.rbegin(), stretches.rend()));
}

const model::FileIo* file_io_during(const model::Thread& thread, model::TimeRange time) {
  const auto& all = thread.system.file_io;
  const int64_t middle_ns = time.start_ns + time.duration_ns() / 2;
  const auto after = std::ranges::upper_bound(all, middle_ns, {}, &model::FileIo::time_ns);
  if (after != all.begin() && after[-1].time_ns + after[-1].duration_ns + kStepNs / 2 >= middle_ns)
    return &after[-1];
  return after != all.end() && after->time_ns - kStepNs / 2 <= middle_ns ? &*after : nullptr;
}

// `gap` is the whole time without a sample that `time` is a part of.
const model::Faults* faults_near(const model::Thread& thread, model::TimeRange time,
                                 model::TimeRange gap) {
  const auto& all = thread.system.faults;
  const int64_t middle_ns = time.start_ns + time.duration_ns() / 2;
  auto nearest = std::ranges::upper_bound(all, middle_ns, {}, &model::Faults::time_ns);
  if (nearest != all.begin() &&
      (nearest == all.end() || middle_ns - nearest[-1].time_ns < nearest->time_ns - middle_ns))
    --nearest;
  if (nearest == all.end()) return nullptr;
  int64_t spacing_ns = gap.contains(nearest->time_ns) ? kFarFaultsNs : 0;
  if (nearest != all.begin())
    spacing_ns = std::min(spacing_ns, nearest->time_ns - nearest[-1].time_ns);
  if (nearest + 1 != all.end())
    spacing_ns = std::min(spacing_ns, nearest[1].time_ns - nearest->time_ns);
  return std::abs(nearest->time_ns - middle_ns) <=
                 std::max({spacing_ns, kNearFaultsNs, time.duration_ns()})
             ? &*nearest
             : nullptr;
}

// For time in the kernel, which an ordinary user cannot sample.
void explain_kernel_time(const model::Thread& thread, model::TimeRange gap, Slice& slice) {
  slice.io = file_io_during(thread, slice.stretch.time);
  if (slice.io != nullptr) {
    slice.kind = kIo;
    slice.stack = static_cast<const model::SwitchStack&>(*slice.io);
  } else if (const model::SwitchStack* faults = faults_near(thread, slice.stretch.time, gap)) {
    slice.kind = kPageFaults;
    slice.stack = *faults;
  }
}

void explain_block(const model::Thread& thread, Slice& slice) {
  const model::Wait* wait = slice.stretch.wait;
  slice.io = file_io_during(thread, slice.stretch.time);
  if (slice.io != nullptr && slice.io->duration_ns < slice.duration_ns() / 2) slice.io = nullptr;
  if (slice.io != nullptr) slice.stack = static_cast<const model::SwitchStack&>(*slice.io);
  if (slice.io != nullptr || (wait != nullptr && !wait->path.empty())) {
    slice.kind = kIo;
  } else {
    slice.kind =
        wait != nullptr && wait->kind == capture::WaitKind::kPageFault ? kPageFaults : kWait;
  }
}

std::unordered_set<std::string_view> shared_functions(const model::Profile& profile) {
  std::unordered_set<std::string_view> shared;
  std::vector<uint32_t> callers(profile.functions.size());
  for (const model::Stack& stack : std::span(profile.stacks).subspan(1)) {
    uint32_t caller = stack.caller != 0 ? profile.leaf_of(stack.caller).frames.front().function : 0;
    const auto& frames = profile.locations[stack.location].frames;
    for (auto frame = frames.rbegin(); frame != frames.rend(); caller = frame++->function) {
      if (caller == 0 || caller == frame->function) continue;
      uint32_t& known = callers[frame->function];
      if (known != 0 && known != caller) shared.insert(profile.functions[frame->function].name);
      known = caller;
    }
  }
  return shared;
}

// Takes the first `length_ns` off a slice.
Slice take_front(Slice& slice, int64_t length_ns) {
  Slice front = slice;
  front.stretch.time.end_ns = slice.stretch.time.start_ns +=
      std::min(length_ns, slice.duration_ns());
  return front;
}

}  // namespace

// The layer and the OpenGL preload name their zones after the function, and give no source file.
CauseKind kind_of_call(const model::Site& site) {
  const std::string_view name = site.name;
  const auto has_any = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(
        parts, [&](auto part) { return name.find(part) != std::string_view::npos; });
  };
  if (!site.file.empty() ||
      !(name.starts_with("vk") || name.starts_with("gl") || name.starts_with("egl")))
    return kUnknown;
  if (has_any({"Pipelines", "Shader", "Program"})) return kPipelineCompile;
  if (has_any({"Present", "Acquire", "Swap"})) return kPresent;
  return has_any({"Wait", "Finish", "Read", "QueryPoolResults"}) ? kGpu : kUnknown;
}

Activity::Activity(const model::Capture& capture)
    : capture_(capture),
      has_switches_(has_switches(capture)),
      is_polled_(!has_switches_ && was_recorded(capture, capture::source::kWaits)),
      samples_(capture.threads.size()),
      tracks_(capture.threads.size()),
      shared_(shared_functions(capture.profile)) {
  if (!capture.profile.samples.empty()) {
    interval_ns_ = capture.sample_interval_ns().value_or(kMillisecond);
  }
  for (const model::Sample& sample : capture.profile.samples)
    samples_[sample.thread].push_back({sample.time_ns, sample.stack, sample.stack_end});
  for (auto& samples : samples_) {
    if (!std::ranges::is_sorted(samples, {}, &model::SwitchStack::time_ns))
      std::ranges::stable_sort(samples, {}, &model::SwitchStack::time_ns);
  }
  for (const model::Track& track : capture.tracks) {
    if (!track.lanes.empty()) tracks_[track.thread].push_back(&track);
  }
  for (uint32_t index = 1; index < capture.threads.size(); ++index) {
    const model::TimeRange life = life_of(capture.threads[index]);
    if (life.end_ns - kBriefLifeNs > life.start_ns) {
      lasting_threads_.push_back(index);
    } else {
      brief_threads_.emplace_back(life.start_ns, index);
    }
  }
  std::ranges::sort(brief_threads_);
  for (const model::Site& site : capture.sites) call_kinds_.push_back(kind_of_call(site));
  for (const model::Function& function : capture.profile.functions)
    owners_.push_back(owner_of(capture.profile, function));
}

const StackTraits& Activity::traits_of(uint32_t stack) {
  const auto [entry, is_new] = traits_.try_emplace(stack);
  StackTraits& traits = entry->second;
  if (!is_new || stack == 0) return traits;
  const model::Profile& profile = capture_.profile;
  traits.in_kernel = profile.modules[profile.leaf_of(stack).module].path == capture::kKernelModule;
  bool has_own = false;
  profile.for_each_frame(stack, [&](const model::SourceFrame& frame, bool /*inlined*/) {
    const Owner owner = owners_[frame.function];
    traits.in_driver = traits.in_driver || owner == Owner::kDriver;
    traits.in_compiler = traits.in_compiler || owner == Owner::kCompiler;
    if (owner == Owner::kDriver && !has_own) traits.functions.clear();  // Libraries that it uses.
    if ((owner != Owner::kGame && owner != Owner::kLibrary) ||
        std::ranges::count(traits.functions, frame.function) > 0)
      return;
    traits.functions.push_back(frame.function);
    has_own =
        has_own || (owner == Owner::kGame && profile.functions[frame.function].name != "main");
  });
  // A game may itself be a library of the system's.
  if (has_own)
    std::erase_if(traits.functions,
                  [&](uint32_t function) { return owners_[function] == Owner::kLibrary; });
  traits.in_compiler = traits.in_compiler && traits.in_driver;
  traits.has_names = std::ranges::any_of(traits.functions, [&](uint32_t function) {
    return !is_nameless(profile.functions[function]) && profile.functions[function].name != "main";
  });
  return traits;
}

std::vector<uint32_t> Activity::zones_at(uint32_t thread, int64_t time_ns) const {
  std::vector<uint32_t> sites;
  for (const model::Track* track : tracks_[thread]) {
    for (const model::Lane& lane : track->lanes) {
      const size_t index = lane.first_from(time_ns);
      if (index == lane.size() || !lane[index].time.contains(time_ns)) break;
      if (call_kinds_[lane[index].site] == kUnknown) sites.push_back(lane[index].site);
    }
  }
  std::ranges::reverse(sites);
  return sites;
}

std::vector<uint32_t> Activity::threads_during(model::TimeRange range) const {
  std::vector<uint32_t> threads = lasting_threads_;
  auto brief =
      std::ranges::lower_bound(brief_threads_, std::pair(range.start_ns - kBriefLifeNs, 0U));
  for (; brief != brief_threads_.end() && brief->first < range.end_ns; ++brief)
    threads.push_back(brief->second);
  std::erase_if(threads,
                [&](uint32_t thread) { return !meets(life_of(capture_.threads[thread]), range); });
  return threads;
}

std::vector<Stretch> Activity::stretches(uint32_t thread, model::TimeRange range) const {
  const model::Thread& of = capture_.threads[thread];
  if (!has_switches_) {
    return polled_stretches(of, range.clipped_to(life_of(of)));
  }
  std::vector<Stretch> stretches;
  for_each_stretch(capture_, of, range,
                   [&](const Stretch& stretch) { stretches.push_back(stretch); });
  share_short_waits(stretches);
  return stretches;
}

// A sample stands for the CPU time since the one before, as far as that is about one interval.
Slices Activity::spread_samples(uint32_t thread, model::TimeRange range) const {
  const auto samples = items_within(samples_[thread], range);
  std::vector<std::pair<Slice, size_t>> pieces;  // Each with the next sample.
  std::vector<int64_t> gaps_ns(samples.size() + 1);
  size_t next = 0;
  for (const Stretch& stretch : stretches(thread, range)) {
    const bool may_run = stretch.state == ThreadIs::kRunning || stretch.state == ThreadIs::kUnknown;
    for (Slice rest{.stretch = stretch, .thread = thread}; rest.duration_ns() > 0;) {
      while (next < samples.size() && samples[next].time_ns <= rest.stretch.time.start_ns) ++next;
      const bool is_cut = may_run && next < samples.size();
      pieces.emplace_back(
          take_front(rest, is_cut ? samples[next].time_ns - rest.stretch.time.start_ns : INT64_MAX),
          next);
      gaps_ns[next] += may_run ? pieces.back().first.duration_ns() : 0;
    }
  }
  // From here on, the part of each gap that no sample stands for.
  for (size_t i = 0; i < gaps_ns.size(); ++i) {
    gaps_ns[i] = gaps_ns[i] <= interval_ns_ * 3 / 2
                     ? 0
                     : gaps_ns[i] - (i < samples.size() ? interval_ns_ : 0);
  }
  Slices slices;
  for (auto& [slice, sample] : pieces) {
    if (!samples.empty() && slice.stretch.state != ThreadIs::kBlocked)
      slice.stack = samples[std::min(sample, samples.size() - 1)];
    if (slice.stretch.stack != nullptr) slice.stack = *slice.stretch.stack;
    if (slice.stretch.state == ThreadIs::kRunning || slice.stretch.state == ThreadIs::kUnknown) {
      const Slice unsampled = take_front(slice, gaps_ns[sample]);
      gaps_ns[sample] -= unsampled.duration_ns();
      add_unsampled(unsampled, slices);
      slice.kind = kCpu;
    }
    if (slice.duration_ns() > 0) slices.push_back(slice);
  }
  return slices;
}

void Activity::add_unsampled(Slice slice, Slices& slices) const {
  const model::TimeRange gap = slice.stretch.time;
  slice.stack = {};
  slice.kind = interval_ns_ == 0 && has_switches_ && slice.stretch.state == ThreadIs::kRunning
                   ? kCpu
                   : kUnknown;
  while (slice.duration_ns() > 0) {
    slices.push_back(take_front(slice, std::max(kStepNs, gap.duration_ns() / kMostSteps)));
    explain_kernel_time(capture_.threads[slice.thread], gap, slices.back());
  }
}

void Activity::classify(Slice& slice) {
  const model::Thread& thread = capture_.threads[slice.thread];
  const ThreadIs state = slice.stretch.state;
  if (state == ThreadIs::kPreempted || state == ThreadIs::kWoken) {
    slice.kind = kPreempted;
    return;
  }
  const StackTraits& traits = traits_of(slice.stack.stack);
  if (state == ThreadIs::kBlocked) explain_block(thread, slice);
  if (slice.kind == kCpu && traits.in_kernel) explain_kernel_time(thread, {0, 0}, slice);
  // OpenGL drivers compile at the first draw that needs a shader.
  if (traits.in_compiler) slice.kind = kPipelineCompile;
}

void Activity::cut_at_calls(uint32_t thread, model::TimeRange range, const Slices& whole,
                            Slices& slices) {
  std::vector<model::Span> calls;
  for (const model::Track* track : tracks_[thread]) {
    // The driver's zones have tracks of their own.
    const model::Lane& lane = track->lanes[0];
    if (call_kinds_[lane[0].site] == kUnknown &&
        call_kinds_[lane[lane.size() - 1].site] == kUnknown)
      continue;
    for (size_t i = lane.first_from(range.start_ns);
         i < lane.size() && lane[i].time.start_ns < range.end_ns; ++i) {
      if (call_kinds_[lane[i].site] != kUnknown) calls.push_back(lane[i]);
    }
  }
  std::ranges::sort(calls, {}, [](const model::Span& call) { return call.time.start_ns; });
  auto call = calls.begin();
  for (Slice rest : whole) {
    while (rest.duration_ns() > 0) {
      const int64_t now_ns = rest.stretch.time.start_ns;
      while (call != calls.end() && call->time.end_ns <= now_ns) ++call;
      const bool is_inside = call != calls.end() && call->time.start_ns <= now_ns;
      const int64_t end_ns = call == calls.end() ? rest.stretch.time.end_ns
                             : is_inside         ? call->time.end_ns
                                                 : call->time.start_ns;
      Slice& slice = slices.emplace_back(take_front(rest, end_ns - now_ns));
      if (!is_inside) continue;
      slice.call = capture_.sites[call->site].name;
      // It was sampled before or after the call.
      if (!call->time.contains(slice.stack.time_ns) && !traits_of(slice.stack.stack).in_driver)
        slice.stack = {};
      if (slice.kind != kPreempted && slice.kind != kPipelineCompile)
        slice.kind = call_kinds_[call->site];
    }
  }
}

void Activity::add_slices(uint32_t thread, model::TimeRange range, Slices& slices) {
  Slices whole = spread_samples(thread, range);
  for (Slice& slice : whole) classify(slice);
  const size_t first = slices.size();
  cut_at_calls(thread, range, whole, slices);
  // All of one call into the driver has the same caller.
  const auto pass_on = [](auto&& in_order) {
    const Slice* known = nullptr;
    for (Slice& slice : in_order) {
      if (known != nullptr && slice.stack.stack == 0 && !slice.call.empty() &&
          slice.call == known->call)
        slice.stack = known->stack;
      known = &slice;
    }
  };
  const auto added = std::span(slices).subspan(first);
  pass_on(added);
  pass_on(std::ranges::subrange(added.rbegin(), added.rend()));
}

}  // namespace framelens::analysis
