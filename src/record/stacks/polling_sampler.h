// Samples stacks where the kernel refuses perf events, on a thread of its own. It finds threads and
// mappings in /proc, and stops each running thread for a moment to read its registers.
#pragma once

#include <map>
#include <mutex>
#include <thread>

#include "base/process.h"
#include "record/options.h"
#include "record/progress.h"
#include "record/stacks/file_io_receiver.h"
#include "record/stacks/thread_stop.h"
#include "record/stacks/wait_probe.h"

namespace framelens::record {

class PollingSampler {
 public:
  // A stop costs a thread far more than a perf sample does.
  static constexpr int kHighestRateHz = 250;

  static int rate_hz(const SampleOptions& options) {
    return std::min(options.rate_hz, kHighestRateHz);
  }

  // It samples `root_pid` and all that it starts.
  PollingSampler(int root_pid, const SampleOptions& options, const StackServices& services,
                 Progress& progress, std::optional<FileIoReceiver> files);

  // Hands all that has happened so far to the writer. Any thread may call this.
  void flush();

 private:
  using Times = ScheduleTimes;
  struct Counts {
    uint64_t faults = 0;
    uint32_t cpu = 0;
  };
  struct Watched {
    uint32_t pid = 0;
    std::string name;
    UniqueFd schedule;  // Its schedstat.
    UniqueFd status;    // Its stat.
    Times times;
    uint64_t faults = 0;
    int64_t unsampled_ns = 0;
    std::optional<int64_t> asked_ns;  // To stop.
    std::optional<capture::WaitRow> wait;
    std::string wait_path;
  };
  struct Stop {
    int tid;
    int64_t asked_ns;
    int64_t time_ns;
    Times before;
    user_regs_struct registers;
    std::vector<uint8_t> stack;
  };
  struct Image {
    std::string program;
    std::map<uint64_t, std::string> code;  // Its mappings' ends and files, by their starts.
  };

  void run(const std::stop_token& stop);
  void survey(int64_t time_ns, bool seeks_processes);
  void survey_process(int pid, int64_t time_ns);
  static Times times_of(const Watched& thread);
  static Counts counts_of(const Watched& thread);
  void do_chores(int64_t time_ns);
  bool is_blocked(int tid, Watched& thread, int64_t time_ns);
  void visit_all(int64_t time_ns);
  void end_wait(Watched& thread, int64_t time_ns);
  // Returns when the latest of the threads that have yet to stop was asked.
  std::optional<int64_t> take_stopped();
  void add_sample(const Stop& stop);

  const int root_pid_;
  const int64_t interval_ns_;
  const bool keeps_waits_;
  const bool keeps_faults_;
  Progress& progress_;
  std::mutex mutex_;  // Guards all below.
  capture::Batch batch_;
  StackKeeper stacks_;
  WaitProbe probe_;
  std::optional<FileIoReceiver> files_;
  std::map<int, Image> images_;  // By process.
  std::map<int, Watched> threads_;
  int64_t next_threads_ns_ = 0;
  int64_t next_processes_ns_ = 0;
  bool has_new_code_ = false;
  bool was_refused_ = false;
  std::jthread thread_;
};

}  // namespace framelens::record
