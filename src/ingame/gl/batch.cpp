#include "ingame/gl/batch.h"

#include <algorithm>

#include "ingame/gl/notes.h"
#include "ingame/gpu/reporting.h"
#include "ingame/runtime/runtime.h"

namespace framelens::gl {
namespace {

using wire::GpuKind;
using wire::GpuWork;

// A shorter wait is not worth a doubt.
constexpr int64_t kLeastIdleNs = 1'000'000;

// Of all the stretches before a stamp.
struct Totals {
  uint64_t draws = 0;
  uint64_t uncounted = 0;
  double pixels = 0;
  int64_t idle_ns = 0;  // At most.
};

// The GPU can wait for the game only from when it reaches a stretch until all of that is issued.
int64_t most_idle_ns(const Stamp& first, const Stamp& next, const gpu::Placement& placement) {
  const int64_t reached_ns = placement.to_ns(first.ticks).value_or(next.issued_ns);
  return std::clamp<int64_t>(next.issued_ns - reached_ns, 0, first.game_ns);
}

std::vector<Totals> running_totals(const Batch& batch,
                                   const std::optional<gpu::Placement>& placement) {
  std::vector<Totals> totals(batch.stamps.size());
  auto count = batch.counts.begin();
  for (size_t i = 0; i + 1 < totals.size(); ++i) {
    Totals& next = totals[i + 1] = totals[i];
    next.draws += batch.stamps[i].draws;
    next.uncounted += batch.stamps[i].uncounted ? 1 : 0;
    if (placement) next.idle_ns += most_idle_ns(batch.stamps[i], batch.stamps[i + 1], *placement);
    for (; count != batch.counts.end() && count->stamp == i; ++count) {
      next.pixels += static_cast<double>(count->samples) / count->samples_per_pixel;
    }
  }
  return totals;
}

void add_counts(const Batch& batch, const Totals& before, const Totals& after, GpuWork& work) {
  work.counts.fill(wire::kUnknownCount);
  if (work.kind == GpuKind::kDispatch || work.kind == GpuKind::kTransfer) return;
  if (batch.counts_draws) work.count(wire::GpuCount::kDraws) = after.draws - before.draws;
  if (batch.counts_pixels && after.uncounted == before.uncounted) {
    const auto halves = static_cast<uint64_t>(2 * (after.pixels - before.pixels));
    work.count(wire::GpuCount::kPixels) = (halves + 1) / 2;
  }
}

void push_groups(const Batch& batch, uint32_t group, gpu::LabelPath& path) {
  if (group == kNone) return;
  push_groups(batch, batch.spans[group].group, path);
  path.push(batch.name_of(batch.spans[group]));
}

}  // namespace

void Batch::set_name(Span& span, std::string_view name) {
  span.name_start = static_cast<uint32_t>(names.size());
  span.name_bytes = static_cast<uint32_t>(name.size());
  names += name;
}

uint32_t Batch::add(Span span, std::string_view name) {
  set_name(span, name);
  spans.push_back(span);
  return static_cast<uint32_t>(spans.size() - 1);
}

void Batch::clear() {
  stamps.clear();
  counts.clear();
  spans.clear();
  names.clear();
}

void Batch::report(uint32_t queue, std::string_view name,
                   const std::optional<gpu::Placement>& placement) const {
  const std::vector<Totals> totals = running_totals(*this, placement);
  const auto write = [&](const Span& span, std::string_view own_name) {
    const Stamp& first = stamps[span.first];
    const Stamp& last = stamps[span.last];
    GpuWork work{.submit = submit, .queue = queue, .kind = span.kind};
    work.start_ns = placement ? placement->to_ns(first.ticks).value_or(-1) : submitted_ns;
    work.end_ns = placement ? placement->to_ns(last.ticks).value_or(-1) : submitted_ns;
    if (work.start_ns < 0 || work.end_ns < work.start_ns) {
      say(Note::kImpossibleTimestamps);
      runtime::count_lost(wire::Source::kGpu, 1);
      return;
    }
    if (!placement) work.flags |= GpuWork::kUntimed;
    if (span.continued) work.flags |= GpuWork::kContinued;
    if (first.between_draws || last.between_draws) work.flags |= GpuWork::kInsidePass;
    const int64_t idle_ns = totals[span.last].idle_ns - totals[span.first].idle_ns;
    if (idle_ns > std::max(kLeastIdleNs, (work.end_ns - work.start_ns) / 2)) {
      work.flags |= GpuWork::kMayBeIdle;
    }
    add_counts(*this, totals[span.first], totals[span.last], work);

    gpu::LabelPath path;
    push_groups(*this, span.group, path);
    gpu::Name full_name;
    if (span.group != kNone && !span.named_by_game) full_name << name_of(spans[span.group]) << ": ";
    path.emit(work, full_name.size() == 0 ? own_name : (full_name << own_name).view());
  };
  for (const Span& span : spans) write(span, name_of(span));
  write({.kind = GpuKind::kSubmit, .first = 0, .last = static_cast<uint32_t>(stamps.size() - 1)},
        name);
}

}  // namespace framelens::gl
