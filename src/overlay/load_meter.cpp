#include "overlay/load_meter.h"

#include <algorithm>

#include "analysis/table.h"
#include "base/clock.h"
#include "base/process.h"

namespace framelens::overlay {

analysis::ThreadLoads LoadMeter::measure(int pid) {
  const std::map<int, int64_t> before = std::exchange(busy_ns_, {});
  const int64_t since_ns = std::exchange(time_ns_, now_ns());
  analysis::ThreadLoads loads;
  for (const int tid : threads_of(pid)) {
    const auto times =
        parse_schedule_times(first_line_of(fmt::format("/proc/{}/task/{}/schedstat", pid, tid)));
    if (!times) continue;
    const int64_t busy_ns = busy_ns_[tid] = times->running_ns + times->ready_ns;
    if (const auto found = before.find(tid); found != before.end())
      loads[tid] =
          std::clamp(analysis::share_of(busy_ns - found->second, time_ns_ - since_ns), 0.0, 1.0);
  }
  return loads;
}

}  // namespace framelens::overlay
