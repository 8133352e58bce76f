// What each thread did, and what each core ran.
#include "analysis/code_owner.h"
#include "analysis/thread_time.h"
#include "base/text.h"
#include "timeline/groups.h"

namespace framelens::timeline {
namespace {

using analysis::Stretch;

constexpr std::string_view kDriverCalls = "Driver calls";

void describe_stretch(const model::Capture& capture, const Stretch& stretch, Details& details) {
  if (stretch.cpu) details.add("Core", std::to_string(*stretch.cpu));
  if (stretch.detail != nullptr) details.add("Gave way to", stretch.detail->next_name);
  if (const model::Wakeup* wakeup = stretch.wakeup) {
    details.add("Woken by", wakeup->waker_name.empty() && wakeup->waker_tid != 0
                                ? fmt::format("thread {}", wakeup->waker_tid)
                                : std::string(wakeup->waker_name));
    details.add("Through", wakeup->mechanism);
  }
  if (stretch.wait != nullptr) details.add("File", stretch.wait->path);
  if (stretch.stack != nullptr)
    details.add("Stack", analysis::spell_stack(capture.profile, *stretch.stack));
}

Track state_track(const model::Capture& capture, const model::Thread& thread) {
  // By Stretch::State.
  static const auto labels = std::make_shared<const Labels>(Labels{{"running", Look::kRunning},
                                                                   {"preempted", Look::kReady},
                                                                   {"blocked", Look::kBlocked},
                                                                   {"woken", Look::kReady}});
  Track track{.id = "state",
              .name = "State",
              .kind = Track::Kind::kStates,
              .own_rows = std::vector<model::Lane>(1),
              .labels = labels};
  analysis::for_each_stretch(capture, thread, [&](const Stretch& stretch) {
    if (stretch.state == Stretch::State::kUnknown || stretch.time.duration_ns() <= 0) return;
    track.own_rows[0].add({stretch.time, static_cast<uint32_t>(stretch.state), true});
  });
  track.describe = [&capture, &thread](const model::Span& span, Details& details) {
    analysis::for_each_stretch(capture, thread, span.time, [&](const Stretch& stretch) {
      if (stretch.time.duration_ns() > 0) describe_stretch(capture, stretch, details);
    });
  };
  return track;
}

void add_zone_tracks(const model::Capture& capture, std::vector<Group>& groups) {
  const auto labels = std::make_shared<Labels>();
  for (const model::Site& site : capture.sites) labels->push_back({std::string(site.name)});
  for (size_t index = 0; index < capture.tracks.size(); ++index) {
    const model::Track& zones = capture.tracks[index];
    groups[zones.thread].add(
        {.id = fmt::format("zones{}", index),
         .name = is_of_driver_calls(capture, zones) ? std::string(kDriverCalls) : "Zones",
         .usual_rows = 16,
         .borrowed_rows = zones.lanes,
         .labels = labels,
         .describe = [&capture](const model::Span& span, Details& details) {
           const model::Site& site = capture.sites[span.site];
           details.add("Function", site.function);
           details.file = site.file;
           details.line = site.line;
         }});
  }
}

class CallRows final : public model::CallVisitor {
 public:
  explicit CallRows(size_t tracks) : stacks_(tracks) {}

  void turn_to(uint32_t track, bool after_gap) override {
    stack_ = &stacks_[track];
    if (after_gap) stack_->abandon();
  }
  void begin(uint32_t function, capture::CallStart /*start*/, int64_t time_ns) override {
    stack_->last_ns = std::max(stack_->last_ns, time_ns);
    stack_->open.emplace_back(stack_->last_ns, function);
    if (stack_->rows.size() < stack_->open.size()) stack_->rows.emplace_back();
  }
  void end(int64_t time_ns) override {
    stack_->last_ns = std::max(stack_->last_ns, time_ns);
    stack_->close(true);
  }

  std::vector<model::Lane> take(size_t track) {
    stacks_[track].abandon();
    return std::move(stacks_[track].rows);
  }

 private:
  struct Stack {
    void close(bool finished) {
      rows[open.size() - 1].add({{open.back().first, last_ns}, open.back().second, finished});
      open.pop_back();
    }
    void abandon() {
      while (!open.empty()) close(false);
    }

    std::vector<std::pair<int64_t, uint32_t>> open;
    std::vector<model::Lane> rows;
    int64_t last_ns = 0;
  };

  std::vector<Stack> stacks_;
  Stack* stack_ = nullptr;
};

void add_call_tracks(const model::Calls& calls, std::vector<Group>& groups) {
  const auto labels = std::make_shared<Labels>();
  for (const model::HookFunction& function : calls.functions)
    labels->push_back({std::string(function.name)});
  (*labels)[0] = {"[waiting for the recorder]", Look::kBlocked};
  const auto describe = [&calls](const model::Span& span, Details& details) {
    if (span.site == 0) return;
    const model::HookFunction& function = calls.functions[span.site];
    details.function = function.name;
    details.add("Parameters", function.parameters);
    details.add("Module", file_name_of(calls.modules[function.module].path));
    details.add("Time", function.timing == capture::Timing::kTimed
                            ? "includes the cost of the hooks within it"
                            : "not measured: this function was only counted");
  };
  CallRows rows(calls.tracks.size());
  calls.for_each_call(rows);
  for (size_t index = 0; index < calls.tracks.size(); ++index) {
    groups[calls.tracks[index].thread].add({.id = fmt::format("calls{}", index),
                                            .name = "Hooked calls",
                                            .own_rows = rows.take(index),
                                            .labels = labels,
                                            .describe = describe});
  }
}

void add_mark_tracks(const model::Capture& capture, std::vector<Group>& groups) {
  LabelTable labels;
  std::map<uint32_t, Track> tracks;
  for (const model::Mark& mark : capture.marks) {
    Track& track = tracks[mark.thread];
    track.own_rows.resize(1);
    track.own_rows[0].add({{mark.time_ns, mark.time_ns}, labels.index_of(mark.text), true});
  }
  for (auto& [thread, track] : tracks) {
    groups[thread].add({.id = "marks",
                        .name = "Marks",
                        .kind = Track::Kind::kInstants,
                        .own_rows = std::move(track.own_rows),
                        .labels = labels.labels()});
  }
}

}  // namespace

bool is_of_driver_calls(const model::Capture& capture, const model::Track& zones) {
  if (zones.lanes.empty() || zones.lanes[0].size() == 0) return false;
  const model::Site& site = capture.sites[zones.lanes[0][0].site];
  return site.file.empty() && (site.name.starts_with("vk") || site.name.starts_with("gl") ||
                               site.name.starts_with("egl"));
}

std::string group_id(const model::Thread& thread) {
  return fmt::format("t{}.{}", thread.pid, thread.tid);
}

std::vector<Group> thread_groups(const analysis::Query& query) {
  const model::Capture& capture = query.capture;
  std::vector<Group> groups;
  for (const model::Thread& thread : capture.threads) {
    const auto process = capture.processes.find(thread.pid);
    const bool names_process = capture.processes.size() > 1 && process != capture.processes.end() &&
                               process->second.name != thread.name;
    groups.push_back({.id = group_id(thread),
                      .name = std::string(thread.name.empty() ? "thread" : thread.name),
                      .detail = names_process
                                    ? fmt::format("{} in {}", thread.tid, process->second.name)
                                    : std::to_string(thread.tid),
                      .tid = thread.tid,
                      .thread = static_cast<uint32_t>(groups.size())});
    const bool was_watched = thread.tid != 0 && analysis::has_switches(capture);
    if (was_watched || !thread.switches.empty()) groups.back().add(state_track(capture, thread));
  }
  add_mark_tracks(capture, groups);
  add_zone_tracks(capture, groups);
  add_call_tracks(capture.calls, groups);

  std::vector<std::tuple<bool, bool, int64_t>> ranks(groups.size());
  for (const model::Sample& sample : capture.profile.samples) ++std::get<2>(ranks[sample.thread]);
  if (!query.frames.empty()) std::get<0>(ranks[query.frames.back().thread]) = true;
  const StackTracks stacks(capture);
  std::vector<uint32_t> order;
  for (uint32_t thread = 0; thread < groups.size(); ++thread) {
    Group& group = groups[thread];
    std::get<1>(ranks[thread]) = std::ranges::any_of(group.tracks, [](const auto& track) {
      return track->kind == Track::Kind::kSpans && track->name != kDriverCalls;
    });
    group.add(stacks.of_thread(thread));
    if (!group.tracks.empty()) order.push_back(thread);
  }
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t thread) { return ranks[thread]; });
  std::vector<Group> sorted;
  for (const uint32_t thread : order) {
    constexpr size_t kMostOpen = 16;
    groups[thread].starts_open =
        sorted.empty() || (std::get<1>(ranks[thread]) && sorted.size() < kMostOpen);
    sorted.push_back(std::move(groups[thread]));
  }
  return sorted;
}

Group cores_group(const model::Capture& capture) {
  const auto labels = std::make_shared<Labels>();
  std::map<uint32_t, std::vector<model::Span>> runs;
  for (uint32_t index = 0; index < capture.threads.size(); ++index) {
    labels->push_back({analysis::thread_label(capture.threads[index])});
    analysis::for_each_stretch(capture, capture.threads[index], [&](const Stretch& stretch) {
      if (stretch.state == Stretch::State::kRunning && stretch.cpu &&
          stretch.time.duration_ns() > 0)
        runs[*stretch.cpu].push_back({stretch.time, index, true});
    });
  }
  constexpr size_t kMostOpenCores = 8;
  Group group{.id = std::string(kCoresGroup),
              .name = "Cores",
              .starts_open = runs.size() <= kMostOpenCores};
  for (auto& [cpu, spans] : runs) {
    Track track{.id = std::to_string(cpu),
                .name = fmt::format("Core {}", cpu),
                .usual_rows = 1,
                .labels = labels};
    track.pack(std::move(spans));
    group.add(std::move(track));
  }
  return group;
}

}  // namespace framelens::timeline
