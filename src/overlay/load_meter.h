// How busy a process's threads are, by the kernel's totals. That needs no perf events.
#pragma once

#include <map>

#include "analysis/bottleneck.h"

namespace framelens::overlay {

class LoadMeter {
 public:
  // Since the last call. Nothing for a thread that was not there then.
  analysis::ThreadLoads measure(int pid);

 private:
  std::map<int, int64_t> busy_ns_;
  int64_t time_ns_ = 0;
};

}  // namespace framelens::overlay
