#include "overlay/analyst.h"

#include <algorithm>

#include "analysis/hitches/explainer.h"
#include "analysis/thread_time.h"
#include "base/clock.h"
#include "base/text.h"
#include "overlay/frame_panels.h"

namespace framelens::overlay {
namespace {

// It takes so many later frames to tell a hitch from a slower scene. A slow game gets by on fewer.
constexpr size_t kFollowers = 24;
constexpr size_t kFewestFollowers = 4;
constexpr int64_t kLongestVerdictNs = kSecond;
constexpr size_t kJudgedContext = 100;
constexpr size_t kExplainedContext = 50;
// The panels describe this much time, or these many frames if that is more.
constexpr int64_t kDescribedNs = 500 * kMillisecond;
constexpr size_t kDescribedFrames = 4;
constexpr int64_t kWorstForNs = 60 * kSecond;
constexpr size_t kCauseCells = 400;

constexpr auto kNeededChunks = [] {
  using enum capture::ChunkType;
  return std::array{kInfo,        kSource,       kProcess,   kThread,  kSite,
                    kTrack,       kSpans,        kTrackEnd,  kFrame,   kSample,
                    kSwitch,      kGpuQueue,     kGpuSubmit, kGpuSpan, kGpuDriver,
                    kGpuTrust,    kGpuMilestone, kInterrupt, kWakeup,  kSwitchDetail,
                    kSwitchStack, kWait,         kFault,     kFileIo,  kOverlayCost};
}();

int64_t end_of(const model::Frame& frame) { return frame.time.end_ns; }

std::optional<analysis::Query> query_for(const model::Capture& capture, const Series& series) {
  const auto found = std::ranges::find(
      capture.frame_series, series,
      [](const model::FrameSeries& each) { return Series(each.pid, each.origin, each.window); });
  if (found == capture.frame_series.end()) return std::nullopt;
  auto query = analysis::Query::resolve(
      capture, {.series = static_cast<size_t>(found - capture.frame_series.begin())});
  return query ? std::optional(std::move(*query)) : std::nullopt;
}

}  // namespace

// Returns those that may be shown: the worst of the new ones, and the last.
std::vector<Analyst::Suspect> Analyst::find_hitches(std::span<const model::Frame> frames,
                                                    int64_t flushed_ns) {
  size_t judged = frames.size() - std::min(frames.size(), kFollowers);  // All before this index.
  while (judged + kFewestFollowers < frames.size() &&
         end_of(frames[judged]) < flushed_ns - kLongestVerdictNs)
    ++judged;
  // Among the very first frames, start-up cannot be told from a hitch.
  if (judged == 0) return {};
  const int64_t from_ns =
      std::exchange(judged_ns_, std::max(judged_ns_, end_of(frames[judged - 1])));
  std::vector<Suspect> suspects;
  const analysis::SlowFrames slow_frames(frames, std::nullopt);
  for (const analysis::SlowFrame& slow : slow_frames.hitches()) {
    const model::TimeRange time = frames[slow.index].time;
    if (time.end_ns <= from_ns || slow.index >= judged) continue;
    ++findings_.hitches;
    const size_t context = std::max(slow.index, kExplainedContext + 1) - kExplainedContext;
    if (suspects.size() == 2) suspects.pop_back();
    if (!suspects.empty() && suspects[0].note.duration_ns <= time.duration_ns()) suspects.clear();
    suspects.push_back(
        {{time.end_ns, time.duration_ns(), slow.usual_ns}, frames[context].time.start_ns});
  }
  return suspects;
}

void Analyst::explain(std::vector<Suspect> suspects, const analysis::Query* query) {
  std::optional<analysis::Explainer> explainer;
  if (query != nullptr && !suspects.empty()) explainer.emplace(*query);
  for (Suspect& suspect : suspects) {
    HitchNote& note = suspect.note;
    note.cause = note.brief_cause = "unknown: its records are no longer in memory";
    if (explainer) {
      const auto frame = std::ranges::lower_bound(query->frames, note.end_ns, {}, end_of);
      const auto index = static_cast<size_t>(frame - query->frames.begin());
      if (index != 0 && frame != query->frames.end() && end_of(*frame) == note.end_ns) {
        const analysis::Cause cause = explainer->explain({index, note.usual_ns}).causes[0];
        note.cause = shorten(printable(cause.headline()), kCauseCells);
        note.brief_cause = shorten(printable(cause.headline_within(0)), kCauseCells);
      }
    }
    std::erase_if(worst_,
                  [&](const HitchNote& each) { return each.duration_ns <= note.duration_ns; });
    worst_.push_back(note);
    findings_.last_hitch = note;
  }
}

const Findings& Analyst::look(int64_t flushed_ns) {
  stacks_.add(
      services_.new_stacks());  // Also for a game that has no frames, or they would pile up.
  auto frames = history_.since(std::min(judged_ns_, flushed_ns - kDescribedNs), kJudgedContext);
  if (!frames) return findings_;
  std::vector<model::Frame>& all = frames->all;
  all.erase(std::ranges::upper_bound(all, flushed_ns, {}, end_of), all.end());
  if (all.size() < 2) return findings_;
  std::vector<Suspect> suspects = find_hitches(all, flushed_ns);

  // The newest frames may lack their GPU times, and are left out if there are others.
  const int64_t to_ns =
      end_of(all[all.size() - (all.size() > 2 * kDescribedFrames ? kDescribedFrames : 1)]);
  const size_t last = std::ranges::lower_bound(all, to_ns, {}, end_of) - all.begin();
  const auto early = std::ranges::lower_bound(all, to_ns - kDescribedNs, {}, end_of);
  const size_t first = std::max<size_t>(
      std::min<size_t>(early - all.begin(), last + 1 - std::min(last, kDescribedFrames)), 1);
  const int64_t from_ns = all[first].time.start_ns;

  const std::string recent = services_.recent(
      suspects.empty() ? from_ns : std::min(from_ns, suspects[0].context_ns), kNeededChunks);
  stacks_.add(services_.new_stacks());
  const auto capture = model::load_bytes(stacks_.complete(recent));
  auto query = capture ? query_for(*capture, frames->series) : std::nullopt;
  explain(std::move(suspects), query ? &*query : nullptr);
  std::erase_if(worst_,
                [&](const HitchNote& each) { return each.end_ns < flushed_ns - kWorstForNs; });
  findings_.worst_hitch = worst_.size() > 1 ? std::optional(worst_.front()) : std::nullopt;

  findings_ = {.hitches = findings_.hitches,
               .last_hitch = findings_.last_hitch,
               .worst_hitch = findings_.worst_hitch};
  if (query) {
    query->selection.time = {from_ns, to_ns};
    const auto pid = static_cast<int>(std::get<0>(frames->series));
    describe_frames(
        *query, analysis::has_switches(*capture) ? analysis::ThreadLoads() : meter_.measure(pid),
        findings_);
  }
  return findings_;
}

}  // namespace framelens::overlay
