#include "overlay/readout.h"

#include <algorithm>
#include <numeric>

#include "base/clock.h"
#include "base/text.h"

namespace framelens::overlay {
namespace {

std::string status_line(std::string_view topic, std::string_view text) {
  return fmt::format("{}\t{}\n", topic, text);
}

std::string spell_pace(const Readout& readout) {
  if (!readout.pace) return status_line("fps", "no frames yet");
  if (const int64_t silence_ns = readout.time_ns - readout.pace->end_ns;
      silence_ns > std::max(kSecond, 2 * readout.pace->frame_ns))
    return status_line("fps", "no frame for " + format_duration(silence_ns));
  const Findings& findings = readout.findings;
  std::string rates = status_line(
      "fps", fmt::format("{} FPS, {} ms, 1% low {} FPS", frame_rate(readout.pace->fps),
                         milliseconds(readout.pace->frame_ns), frame_rate(readout.pace->low_fps)));
  if (findings.limit.empty()) return rates;
  return rates +
         status_line("bound", findings.limit + (findings.load.empty() ? "" : ": ") + findings.load);
}

std::string spell_hitches(const Readout& readout) {
  std::string text = status_line("hitches", format_count(readout.findings.hitches));
  for (const auto& [topic, hitch] : {std::pair("last hitch", &readout.findings.last_hitch),
                                     std::pair("worst hitch", &readout.findings.worst_hitch)}) {
    if (!*hitch) continue;
    text += status_line(
        topic, fmt::format("{}: {}", when_and_how_long(**hitch, readout.time_ns), (*hitch)->cause));
  }
  return text;
}

std::string spell_gpu(const GpuSteps& steps) {
  std::string text;
  for (const GpuStep& step : steps.all) {
    std::vector<std::string> facts;
    if (step.since_start_ns)
      facts.push_back(fmt::format("at {} ms", milliseconds(*step.since_start_ns)));
    if (step.since_previous_ns)
      facts.push_back(fmt::format("+{} ms", milliseconds(*step.since_previous_ns)));
    if (step.pixels) facts.push_back(count_of(*step.pixels, "pixel"));
    if (!steps.doubt.empty()) facts.push_back(steps.doubt);
    text += status_line(steps.are_milestones ? "milestone" : "pass",
                        fmt::format("{}: {}", step.name, join(facts, ", ")));
  }
  return text;
}

std::string spell_threads(const std::vector<ThreadWork>& threads) {
  std::string text;
  for (const ThreadWork& thread : threads) {
    for (const ZoneBar& zone : thread.zones) {
      text += status_line("zone", fmt::format("{}: {} {} ms", thread.name, zone.name,
                                              milliseconds(zone.duration_ns)));
    }
    for (const FunctionShare& function : thread.functions) {
      text += status_line("function", fmt::format("{}: {} {}", thread.name, function.name,
                                                  format_share(function.share)));
    }
  }
  return text;
}

}  // namespace

std::vector<GpuStep> longest_steps(std::vector<GpuStep> steps, size_t count) {
  if (steps.size() <= count) return steps;
  if (count == 0) return {};
  std::vector<size_t> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t index) {
    return std::pair(steps[index].count == 1, steps[index].since_previous_ns);
  });
  const std::span longest = std::span(order).first(count - 1);
  std::ranges::sort(longest);
  std::vector<GpuStep> kept;
  for (const size_t index : longest) kept.push_back(std::move(steps[index]));
  GpuStep rest{.count = 0};
  const auto add = [](std::optional<int64_t>& sum, std::optional<int64_t> part) {
    constexpr int64_t kMost = INT64_MAX / 2;
    if (part) sum = std::min(sum.value_or(0), kMost) + std::min(*part, kMost);
  };
  for (const size_t index : std::span(order).subspan(count - 1)) {
    rest.count += steps[index].count;
    add(rest.since_previous_ns, steps[index].since_previous_ns);
    add(rest.pixels, steps[index].pixels);
  }
  rest.name = fmt::format("{} shorter", format_count(rest.count));
  kept.push_back(std::move(rest));
  return kept;
}

std::string milliseconds(int64_t time_ns) {
  const double time_ms = static_cast<double>(time_ns) / kMillisecond;
  if (time_ms >= 99.95) return fmt::format("{:.0f}", time_ms);
  return fmt::format("{:.{}f}", time_ms, time_ms >= 9.995 ? 1 : 2);
}

std::string frame_rate(double fps) { return fmt::format("{:.{}f}", fps, fps >= 99.95 ? 0 : 1); }

std::string when_and_how_long(const HitchNote& hitch, int64_t now_ns) {
  const int64_t seconds = std::max<int64_t>(now_ns - hitch.end_ns, 0) / kSecond;
  return fmt::format("{} ms, {} {} ago", milliseconds(hitch.duration_ns),
                     seconds < 120 ? seconds : seconds / 60, seconds < 120 ? "s" : "min");
}

std::string spell_out(const Readout& readout, std::span<const Panel> panels) {
  std::string text;
  for (const Panel panel : panels) {
    if (panel == Panel::kPace) text += spell_pace(readout);
    if (panel == Panel::kHitch) text += spell_hitches(readout);
    if (panel == Panel::kGpu) text += spell_gpu(readout.findings.gpu);
    if (panel == Panel::kThreads) text += spell_threads(readout.findings.threads);
    if (panel == Panel::kCost && readout.cost)
      text += status_line("cost", readout.cost->describe());
    if (panel == Panel::kGraph && readout.pace) {
      text += status_line(
          "graph",
          fmt::format("up to {} ms", milliseconds(std::ranges::max(readout.pace->columns_ns))));
    }
  }
  return text;
}

}  // namespace framelens::overlay
