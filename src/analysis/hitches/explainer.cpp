#include "analysis/hitches/explainer.h"

#include "analysis/hitches/wait_sources.h"
#include "base/clock.h"
#include "base/text.h"

namespace framelens::analysis {
namespace {

// A cause is named first only if its kind has this share of all that grew, and of the frame's
// excess.
constexpr double kClearShare = 0.4;
constexpr double kLeastExplained = 0.3;
constexpr size_t kMostCauses = 6;

Cause unknown_cause(const Hitch& hitch, uint32_t thread, std::string text, std::string evidence) {
  return {.excess_ns = hitch.excess_ns,
          .thread = thread,
          .text = std::move(text),
          .evidence = {std::move(evidence)}};
}

Cause mixed_cause(const Hitch& hitch, uint32_t thread) {
  std::vector<std::string> parts;
  for (const Cause& cause :
       std::span(hitch.causes).first(std::min<size_t>(hitch.causes.size(), 3))) {
    parts.push_back(fmt::format("{} {:.0f}%", name_of(cause.kind), 100 * cause.share));
  }
  return unknown_cause(
      hitch, thread,
      parts.empty() ? "no single cause" : fmt::format("no single cause ({})", join(parts, ", ")),
      "nothing accounts for much of the excess");
}

// Under vsync, a frame that is a little late then waits for the next refresh. That wait may be the
// larger part of the excess, but is its effect. Returns its excess, having put it last.
int64_t demote_missed_refresh(Hitch& hitch, const Slices& slices) {
  std::vector<Cause>& causes = hitch.causes;
  if (causes.size() < 2 || causes[0].kind != CauseKind::kPresent) return 0;
  const int64_t usual_ns = hitch.duration_ns - hitch.excess_ns;
  const int64_t presenting_ns = most_time_by(slices, [](const Slice& slice) {
                                  return slice.kind == CauseKind::kPresent;
                                }).second;
  if (presenting_ns > usual_ns + usual_ns / 20 ||
      hitch.duration_ns - presenting_ns < usual_ns - usual_ns / 10)
    return 0;
  causes[0].evidence.emplace_back(
      "the frame was late already, so this is the wait for the next refresh");
  std::ranges::rotate(causes, causes.begin() + 1);
  return causes.back().excess_ns;
}

// The overlay runs within the game's present, where the stacks would lay its cost at the game's
// door.
void blame_the_overlay(const model::Capture& capture, const model::Frame& frame, Cause& cause) {
  constexpr std::string_view kZone = "framelens overlay";
  if (capture.overlay_costs.empty()) return;
  int64_t overlay_ns = 0;
  for (const model::Track& track : capture.tracks) {
    if (track.thread != frame.thread) continue;
    for_each_span(track, frame.time, [&](const model::Span& span, const model::Span* /*parent*/) {
      if (capture.sites[span.site].name == kZone) overlay_ns += span.time.duration_ns();
    });
  }
  if (2 * overlay_ns <= cause.excess_ns) return;
  cause.name = cause.text = "the framelens overlay";
  cause.source.clear();
}

}  // namespace

Explainer::Explainer(const Query& query)
    : query_(query),
      slow_frames_(query.frames, query.request.budget_ns),
      activity_(query.capture),
      gpu_(query.capture,
           query.frames.empty() ? 0 : query.capture.threads[query.frames[0].thread].pid) {}

Hitch Explainer::explain(const SlowFrame& frame) {
  const model::Frame& slow = query_.frames[frame.index];
  Hitch hitch{frame.index, slow.time.duration_ns(), slow.time.duration_ns() - frame.usual_ns};
  const std::vector<size_t> ordinary = slow_frames_.ordinary_frames(frame);
  if (ordinary.empty()) {
    hitch.causes.push_back(unknown_cause(
        hitch, slow.thread, "no frame is within the budget",
        "there is nothing to compare with; the samples, zones and gpu views show the steady cost"));
    return hitch;
  }
  Comparison comparison{
      .scale = 1.0 / static_cast<double>(ordinary.size()),
      .least_ns = std::max(
          {hitch.excess_ns / 12, activity_.sample_interval_ns() * 3 / 2, kMillisecond / 2})};
  activity_.add_slices(slow.thread, slow.time, comparison.slow);
  std::vector<model::TimeRange> times;
  for (const size_t index : ordinary) {
    times.push_back(query_.frames[index].time);
    activity_.add_slices(query_.frames[index].thread, times.back(), comparison.ordinary);
  }
  WaitSources sources(activity_, gpu_, slow.time, std::move(times));
  int64_t grown_ns = 0;
  for (const Culprit& culprit : find_culprits(activity_, comparison)) {
    grown_ns += culprit.excess_ns;
    if (hitch.causes.size() < kMostCauses) hitch.causes.push_back(sources.follow(culprit));
  }
  for (Cause& cause : hitch.causes)
    cause.share = share_of(cause.excess_ns, std::max(grown_ns, hitch.excess_ns));

  const int64_t effect_ns = demote_missed_refresh(hitch, comparison.slow);
  std::map<CauseKind, int64_t> by_kind_ns;
  for (const Cause& cause : hitch.causes) by_kind_ns[cause.kind] += cause.excess_ns;
  const int64_t first_ns = hitch.causes.empty() ? 0 : by_kind_ns[hitch.causes[0].kind];
  if (share_of(first_ns, grown_ns - effect_ns) < kClearShare ||
      share_of(first_ns, std::max<int64_t>(hitch.excess_ns - effect_ns, 1)) < kLeastExplained) {
    hitch.causes.insert(hitch.causes.begin(), mixed_cause(hitch, slow.thread));
  }
  blame_the_overlay(query_.capture, slow, hitch.causes[0]);
  return hitch;
}

std::vector<Hitch> Explainer::explain_selected() {
  std::vector<Hitch> hitches;
  for (const SlowFrame& frame : slow_frames_.hitches()) {
    if (query_.selects(query_.frames[frame.index])) hitches.push_back(explain(frame));
  }
  return hitches;
}

std::string HitchGroup::amount() const {
  return fmt::format("{}, {}", count_of(std::ssize(frames), "hitch", "hitches"),
                     format_duration(excess_ns));
}

std::vector<HitchGroup> group_hitches(const std::vector<Hitch>& hitches) {
  std::vector<HitchGroup> groups;
  std::map<std::string, size_t> indexes;
  for (const Hitch& hitch : hitches) {
    const auto [entry, is_new] = indexes.try_emplace(hitch.causes[0].identity(), groups.size());
    if (is_new) groups.push_back({.worst = hitch});
    HitchGroup& group = groups[entry->second];
    group.frames.push_back(hitch.frame);
    group.excess_ns += hitch.excess_ns;
    if (hitch.excess_ns > group.worst.excess_ns) group.worst = hitch;
  }
  std::ranges::stable_sort(groups, std::greater(), &HitchGroup::excess_ns);
  return groups;
}

}  // namespace framelens::analysis
