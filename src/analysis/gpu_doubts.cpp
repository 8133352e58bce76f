#include "analysis/gpu_doubts.h"

#include <algorithm>
#include <array>

namespace framelens::analysis {
namespace {

using model::Trust;

struct Doubt {
  Trust trust;
  std::string_view brief;  // Empty if the times are not known to be wrong.
  std::string_view sentence;
};

constexpr std::array<Doubt, 10> kDoubts{{
    {Trust::kImported, "",
     "the imported file tells how long the GPU was busy with each frame, but not when"},
    {Trust::kUntested, "",
     "some times are the driver's own, unchecked, since this capture has no self-test for them: "
     "run 'framelens doctor', and record again"},
    {Trust::kUntestedSoftware, "a software driver blurs times between passes; see doctor",
     "unreliable: a software driver defers its rendering, so time may be charged to a neighbouring "
     "pass or dispatch; counts are exact. Run 'framelens doctor', and record again with --gpu "
     "isolated"},
    {Trust::kUntestedIsolated, "a software driver's times are unchecked; see doctor",
     "unreliable: a software driver defers its rendering, and this capture has no self-test to "
     "show "
     "that isolating the work cures that; counts are exact. Run 'framelens doctor', and record "
     "again"},
    {Trust::kNeedsIsolation, "the driver blurs times between passes; use --gpu isolated",
     "unreliable: the self-test found that this driver charges time to neighbouring work; counts "
     "are not affected. Record with --gpu isolated, which it times truthfully"},
    {Trust::kIsolationUntested, "the driver failed its timestamp self-test; run doctor again",
     "unreliable: this driver failed the self-test of these timestamps, and the test of whether "
     "isolating the work helps has no result yet. Run 'framelens doctor' again on a quiet machine, "
     "and record again"},
    {Trust::kNotBetweenDraws, "times inside a pass mean nothing on this driver; use counts",
     "unreliable: the self-test found that this driver's timestamps inside a pass mean nothing, in "
     "any mode. Go by pixels and other counts there, or give the work a pass of its own"},
    {Trust::kFailed, "the driver failed its timestamp self-test; see doctor",
     "unreliable: this driver failed the self-test of these timestamps, even with the work "
     "isolated. Go by counts and frame times, or try another driver; 'framelens doctor' has "
     "the details"},
    {Trust::kSeenLate, "some milestones were polled too late; use timestamps",
     "unreliable: the GPU had passed some polled milestones long before the game looked. Poll more "
     "often, or use the timestamp back end"},
    {Trust::kMayBeIdle, "some GPU times may be mostly a wait for the game's next command",
     "unreliable: in some OpenGL spans the GPU may mostly have waited for the game's next command, "
     "so "
     "their times are upper bounds; counts are exact. Look at the CPU's zones and samples there, "
     "or "
     "move the game's sleeps and other work to after the swap"},
}};

}  // namespace

Cell GpuDoubts::reliable() const {
  if (seen_ >> static_cast<unsigned>(Trust::kUntestedSoftware) != 0) return false;
  return has(Trust::kImported) || has(Trust::kUntested) || seen_ == 0 ? Cell() : Cell(true);
}

void GpuDoubts::explain(std::vector<std::string>& notes) const {
  for (const Doubt& doubt : kDoubts) {
    if (has(doubt.trust)) notes.emplace_back(doubt.sentence);
  }
}

std::vector<std::string> GpuDoubts::in_brief() const {
  std::vector<std::string> lines;
  for (const Doubt& doubt : kDoubts) {
    if (has(doubt.trust) && !doubt.brief.empty()) lines.emplace_back(doubt.brief);
  }
  return lines;
}

bool is_isolated(const model::Gpu& gpu) {
  return std::ranges::any_of(
      gpu.queues, [](const model::GpuQueue& queue) { return queue.isolated && queue.timed; });
}

}  // namespace framelens::analysis
