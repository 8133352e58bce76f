#include "query_ledger.h"

#include "driver.h"

namespace fake {

void QueryLedger::add(VkQueryPool pool, const VkQueryPoolCreateInfo& info) {
  const bool has_statistics = info.queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS;
  const std::lock_guard lock(mutex_);
  pools_[pool] = {{info.queryType, has_statistics ? info.pipelineStatistics : 0},
                  std::vector(info.queryCount, State::kNew)};
}

QueryKind QueryLedger::kind_of(VkQueryPool pool) {
  const std::lock_guard lock(mutex_);
  return pools_.at(pool).kind;
}

void QueryLedger::run(std::span<const Step> steps) {
  const std::lock_guard lock(mutex_);
  for (const Step& step : steps) {
    if (step.pool != VK_NULL_HANDLE) {
      apply(step);
    } else {
      suspended_ = step.kind == Step::Kind::kSuspendPass;
    }
  }
}

void QueryLedger::apply(const Step& step) {
  Pool& pool = pools_.at(step.pool);
  const auto report = [&](uint32_t index, const char* what) {
    misuse("query " + std::to_string(index) + " of type " + std::to_string(pool.kind.type) + what);
  };
  if (suspended_) report(step.first, " is used while a pass is suspended");
  for (uint32_t index = step.first; index < step.first + step.count; ++index) {
    if (index >= pool.states.size()) return report(index, " is beyond its pool");
    State& state = pool.states[index];
    if (step.kind == Step::Kind::kReset) {
      state = State::kReset;
    } else if (step.kind == Step::Kind::kWrite) {
      if (state != State::kReset) report(index, " is written without a reset");
      state = State::kWritten;
    } else if (state == State::kNew || (state == State::kReset && step.kind == Step::Kind::kRead)) {
      report(index, " is read without having been written");
    }
  }
}

}  // namespace fake
