#include "model/gpu_trust.h"

namespace framelens::model {
namespace {

using capture::GpuCheck;
using capture::GpuKind;
using Checks = std::bitset<capture::kGpuChecks>;

Checks only(GpuCheck check) { return Checks().set(static_cast<size_t>(check)); }

Checks with_result(const SelfTest& test, bool result) {
  Checks checks;
  for (size_t i = 0; i < test.size(); ++i) checks[i] = test[i] == result;
  return checks;
}

Trust judge(Checks needed, const GpuQueue& queue) {
  if (queue.api == capture::GpuApi::kImported) return Trust::kImported;
  const Checks failed = needed & with_result(queue.test, false);
  if (failed.any()) {
    if ((failed & ~with_result(queue.isolated_test, true)).none()) return Trust::kNeedsIsolation;
    const Checks past_remedy = failed & with_result(queue.isolated_test, false);
    if (past_remedy.none()) return Trust::kIsolationUntested;
    return past_remedy == only(GpuCheck::kDraws) ? Trust::kNotBetweenDraws : Trust::kFailed;
  }
  if ((needed & ~with_result(queue.test, true)).none()) return Trust::kTested;
  const bool whole_submit = needed == only(GpuCheck::kSubmits);
  if (!queue.software || whole_submit) return Trust::kUntested;
  return queue.isolated ? Trust::kUntestedIsolated : Trust::kUntestedSoftware;
}

}  // namespace

WorkKinds WorkKinds::all() {
  return {only(GpuCheck::kPasses) | only(GpuCheck::kDispatches) | only(GpuCheck::kTransfers)};
}

void WorkKinds::add(GpuKind kind) {
  if (kind == GpuKind::kPass) checks |= only(GpuCheck::kPasses);
  if (kind == GpuKind::kDispatch) checks |= only(GpuCheck::kDispatches);
  if (kind == GpuKind::kTransfer) checks |= only(GpuCheck::kTransfers);
}

// Time can move to a span from any neighbour, so every kind of work in its submit must be truthful.
Trust trust_of(const GpuSpan& span, WorkKinds in_submit, const GpuQueue& queue) {
  if (span.has(capture::gpu_flag::kMayBeIdle)) return Trust::kMayBeIdle;
  if (span.kind == GpuKind::kSubmit) return judge(only(GpuCheck::kSubmits), queue);
  Checks needed = in_submit.checks.any() ? in_submit.checks : only(GpuCheck::kSubmits);
  if (needed.count() > 1) needed |= only(GpuCheck::kMixed);
  if (span.kind == GpuKind::kDraw || span.has(capture::gpu_flag::kInsidePass)) {
    needed |= only(GpuCheck::kDraws);
  }
  return judge(needed, queue);
}

// What lies between two markers is unknown, and so taken to be mixed.
Trust trust_of(const GpuMilestone& milestone, const GpuQueue& queue) {
  namespace flag = capture::milestone_flag;
  if ((milestone.flags & flag::kSeenLate) != 0) return Trust::kSeenLate;
  Checks needed = only(GpuCheck::kPasses) | only(GpuCheck::kMixed);
  if ((milestone.flags & flag::kInsidePass) != 0) needed |= only(GpuCheck::kDraws);
  return judge(needed, queue);
}

}  // namespace framelens::model
