#include "record/stacks/polling_sampler.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "record/stacks/thread_stop.h"

namespace framelens::record {
namespace {

constexpr int64_t kThreadSurveyNs = 40 * kMillisecond;
constexpr int64_t kProcessSurveyNs = 200 * kMillisecond;
constexpr int64_t kStopPollNs = 25 * kMicrosecond;
// A thread that has not stopped by then may take any time.
constexpr int64_t kLongStopNs = 20 * kMillisecond;
constexpr int64_t kLeastReadyNs = kMillisecond;
// A thread with this many faults, and one in each such stretch of its CPU time, does little else.
constexpr uint32_t kLeastFaults = 128;
constexpr int64_t kSlowestFaultNs = 8 * kMicrosecond;
// So that a thread that sleeps for ever is in the capture too.
constexpr int64_t kLongestWaitRowNs = kSecond;

}  // namespace

PollingSampler::PollingSampler(int root_pid, const SampleOptions& options,
                               const StackServices& services, Progress& progress,
                               std::optional<FileIoReceiver> files)
    : root_pid_(root_pid),
      interval_ns_(kSecond / rate_hz(options)),
      keeps_waits_(options.waits),
      keeps_faults_(options.faults),
      progress_(progress),
      batch_(services.writer),
      stacks_(batch_, services),
      probe_(stacks_, batch_),
      files_(std::move(files)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void PollingSampler::flush() {
  const std::lock_guard lock(mutex_);
  batch_.flush();
  stacks_.request_symbols();
}

void PollingSampler::run(const std::stop_token& stop) {
  prctl(PR_SET_TIMERSLACK, 1000);
  int64_t next_visit_ns = now_ns();
  int64_t last_chores_ns = 0;
  std::unique_lock lock(mutex_);
  // The kernel lets go of the threads that have yet to stop when this one ends.
  while (!stop.stop_requested()) {
    const std::optional<int64_t> asked_ns = take_stopped();
    const int64_t time_ns = now_ns();
    if (time_ns >= next_visit_ns) {
      next_visit_ns = std::max(next_visit_ns + interval_ns_, time_ns + interval_ns_ / 2);
      // A thread that stops meanwhile would have to wait for the chores.
      if (!asked_ns || time_ns - *asked_ns > kLongStopNs) do_chores(last_chores_ns = time_ns);
      if (time_ns - last_chores_ns < kThreadSurveyNs) visit_all(time_ns);
      continue;
    }
    const timespec rest =
        to_timespec(asked_ns ? std::clamp((time_ns - *asked_ns) / 8, kStopPollNs, 8 * kStopPollNs)
                             : next_visit_ns - time_ns);
    lock.unlock();
    nanosleep(&rest, nullptr);
    lock.lock();
  }
  take_stopped();
  if (files_) files_->receive(stacks_, batch_);
  for (auto& [tid, thread] : threads_) end_wait(thread, now_ns());
  lock.unlock();
  flush();
}

void PollingSampler::do_chores(int64_t time_ns) {
  if (time_ns >= next_threads_ns_ || std::exchange(has_new_code_, false)) {
    survey(time_ns, time_ns >= next_processes_ns_);
    next_threads_ns_ = time_ns + kThreadSurveyNs;
    if (time_ns >= next_processes_ns_) next_processes_ns_ = time_ns + kProcessSurveyNs;
  }
  if (files_) files_->receive(stacks_, batch_);
  if (batch_.flush_if_due(time_ns)) {
    stacks_.request_symbols();
    stacks_.processes().check_perf_maps();
  }
}

void PollingSampler::survey(int64_t time_ns, bool seeks_processes) {
  for (const int pid : seeks_processes ? process_tree(root_pid_) : std::vector<int>())
    images_.try_emplace(pid);
  for (const auto& [pid, image] : images_) survey_process(pid, time_ns);
  std::erase_if(images_, [&](const auto& entry) { return entry.second.program.empty(); });
}

void PollingSampler::survey_process(int pid, int64_t time_ns) {
  ProcessTracker& processes = stacks_.processes();
  Image& image = images_.at(pid);
  const std::vector<int> tids = threads_of(pid);
  // The link of a process goes when its first thread ends.
  const std::string program =
      tids.empty() ? "" : read_link(fmt::format("/proc/{}/task/{}/exe", pid, tids.back()));
  const bool is_new = image.program.empty() && !program.empty();
  const bool is_exec = !is_new && !program.empty() && program != image.program;
  image.program = program;
  // Before adopt() reads them, so that what is mapped in between counts as new next time.
  const std::vector<MemoryMapping> mappings = code_mappings_of(pid);
  if (is_new) processes.adopt(pid, time_ns);
  if (is_exec) processes.on_name(time_ns, pid, pid, thread_name(pid, pid), true);
  std::map<uint64_t, std::string> code;
  for (const MemoryMapping& mapping : mappings) {
    code[mapping.start] = fmt::format("{:x} {}", mapping.end, mapping.path);
    if (is_exec || (!is_new && image.code[mapping.start] != code[mapping.start]))
      processes.on_mapping(time_ns, pid, mapping, {});
  }
  image.code = std::move(code);
  for (const int tid : program.empty() ? std::vector<int>() : tids) {
    const auto [entry, is_first] = threads_.try_emplace(tid, Watched{static_cast<uint32_t>(pid)});
    Watched& thread = entry->second;
    if (is_first) {
      thread.schedule = UniqueFd(
          open(fmt::format("/proc/{}/task/{}/schedstat", pid, tid).c_str(), O_RDONLY | O_CLOEXEC));
      thread.status = UniqueFd(
          open(fmt::format("/proc/{}/task/{}/stat", pid, tid).c_str(), O_RDONLY | O_CLOEXEC));
      thread.times = times_of(thread);
      thread.faults = counts_of(thread).faults;
    }
    const std::string name = thread_name(pid, tid);
    if (std::exchange(thread.name, name) != name && !is_new)
      processes.on_name(time_ns, pid, tid, name, false);
  }
  for (auto entry = threads_.begin(); entry != threads_.end();) {
    auto& [tid, thread] = *entry;
    const bool is_listed = !program.empty() && std::ranges::count(tids, tid) > 0;
    if (thread.pid != static_cast<uint32_t>(pid) || thread.asked_ns || is_listed) {
      ++entry;
      continue;
    }
    end_wait(thread, time_ns);
    processes.on_exit(time_ns, pid, tid);
    entry = threads_.erase(entry);
  }
}

PollingSampler::Times PollingSampler::times_of(const Watched& thread) {
  std::array<char, 64> text{};
  const ssize_t size = pread(thread.schedule.get(), text.data(), text.size(), 0);
  return parse_schedule_times({text.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))})
      .value_or(Times());
}

// Fields 10, 12 and 39 of proc_pid_stat(5).
PollingSampler::Counts PollingSampler::counts_of(const Watched& thread) {
  std::array<char, 1024> bytes{};
  const std::string_view text(
      bytes.data(),
      std::max<ssize_t>(pread(thread.status.get(), bytes.data(), bytes.size(), 0), 0));
  const auto words = split(text.substr(text.rfind(')') + 1), ' ');
  const auto field = [&](size_t number) {
    return number - 2 < words.size() ? parse_number<uint64_t>(words[number - 2]).value_or(0) : 0;
  };
  return {field(10) + field(12), static_cast<uint32_t>(field(39))};
}

void PollingSampler::end_wait(Watched& thread, int64_t time_ns) {
  if (!thread.wait) return;
  thread.wait->duration_ns = std::max<int64_t>(time_ns - thread.wait->time_ns, 1);
  thread.wait->path = thread.wait_path;
  if (keeps_waits_) batch_.add(*thread.wait);
  thread.wait.reset();
}

// A thread stands for the half interval on either side of a visit as it is found then.
bool PollingSampler::is_blocked(int tid, Watched& thread, int64_t time_ns) {
  const Times times = times_of(thread);
  if (thread.wait && times == thread.times && times != Times() &&
      time_ns - thread.wait->time_ns < kLongestWaitRowNs)
    return true;
  end_wait(thread, time_ns - interval_ns_ / 2);
  thread.wait = probe_.look(thread.pid, tid);
  if (!thread.wait) return false;
  thread.wait->time_ns = time_ns - interval_ns_ / 2;
  thread.wait_path = thread.wait->path;
  thread.times = times;
  return true;
}

// No thread is asked to stop before the slower looks at the others are done.
void PollingSampler::visit_all(int64_t time_ns) {
  std::vector<int> running;
  for (auto& [tid, thread] : threads_) {
    if (!thread.asked_ns && !is_blocked(tid, thread, time_ns)) running.push_back(tid);
  }
  for (const int tid : running) {
    Watched& thread = threads_.at(tid);
    if (ask_to_stop(tid)) {
      thread.asked_ns = time_ns;
    } else if (errno == EPERM && times_of(thread) != thread.times &&
               !process_stat(tid).value_or(ProcessStat{.zombie = true}).zombie &&
               !std::exchange(was_refused_, true)) {
      batch_.add(
          capture::SourceRow{capture::source::kSamples, capture::SourceState::kPartial,
                             "some threads could not be stopped for a sample: a debugger has "
                             "them, or ptrace is forbidden"});
    }
  }
}

// All are let go before any is unwound.
std::optional<int64_t> PollingSampler::take_stopped() {
  std::vector<Stop> stops;
  for (auto& [tid, thread] : threads_) {
    if (!thread.asked_ns) continue;
    Stop stop{.tid = tid, .asked_ns = *thread.asked_ns};
    const StopState state = poll_stop(tid, stop.registers);
    if (state == StopState::kOnItsWay) continue;
    thread.asked_ns.reset();
    if (state == StopState::kGone) {
      // A thread that execs takes over the id of its process, and stops under that.
      const auto first = threads_.find(static_cast<int>(thread.pid));
      if (first != threads_.end() && is_held(first->first)) first->second.asked_ns = stop.asked_ns;
      continue;
    }
    const auto bytes = stacks_.copy_from(thread.pid, stop.registers.rsp);
    stop.before = std::exchange(thread.times, times_of(thread));
    let_go(tid, stop.registers);
    stop.time_ns = now_ns();
    stop.stack.assign(bytes.begin(), bytes.end());
    stops.push_back(std::move(stop));
  }
  for (const Stop& stop : stops) add_sample(stop);
  std::optional<int64_t> latest_ns;
  for (const auto& [tid, thread] : threads_) latest_ns = std::max(latest_ns, thread.asked_ns);
  return latest_ns;
}

// A thread that was slow to stop was in a long system call, or had no core.
void PollingSampler::add_sample(const Stop& stop) {
  Watched& thread = threads_.at(stop.tid);
  const auto tid = static_cast<uint32_t>(stop.tid);
  const int64_t running_ns =
      thread.times == Times() ? interval_ns_ : thread.times.running_ns - stop.before.running_ns;
  const int64_t ready_ns = thread.times.ready_ns - stop.before.ready_ns;
  // A thread stops on its way out of the kernel, and a fault leaves no sign in the registers.
  const Counts counts = counts_of(thread);
  const auto faults = static_cast<uint32_t>(
      counts.faults - std::min(std::exchange(thread.faults, counts.faults), counts.faults));
  const bool is_faulting =
      keeps_faults_ && faults >= kLeastFaults && faults * kSlowestFaultNs >= running_ns;
  const bool is_in_kernel = is_faulting || static_cast<long>(stop.registers.orig_rax) >= 0;
  has_new_code_ = has_new_code_ ||
                  stacks_.processes().address_space(thread.pid).find(stop.registers.rip) == nullptr;
  const StackKeeper::Stack stack =
      stacks_.keep(thread.pid, unwindable(stop.registers), stop.stack,
                   is_in_kernel ? StackKeeper::Mode::kKernelAsLeaf : StackKeeper::Mode::kUser);
  if (is_faulting)
    batch_.add(capture::FaultRow{stop.time_ns, thread.pid, tid, stack.id, stack.end, faults});
  if (keeps_waits_ && ready_ns >= kLeastReadyNs) {
    batch_.add(capture::WaitRow{.time_ns = stop.time_ns - ready_ns,
                                .pid = thread.pid,
                                .tid = tid,
                                .stack = stack.id,
                                .stack_end = stack.end,
                                .kind = capture::WaitKind::kReady,
                                .duration_ns = static_cast<uint64_t>(ready_ns)});
  }
  // Each visit that it missed counts, as far as it ran.
  thread.unsampled_ns = std::min(thread.unsampled_ns + running_ns,
                                 stop.time_ns - stop.asked_ns + interval_ns_ * 5 / 4);
  for (int64_t at_ns = stop.time_ns; thread.unsampled_ns >= interval_ns_ / 2;
       at_ns -= interval_ns_) {
    batch_.add(capture::SampleRow{at_ns, thread.pid, tid, counts.cpu, stack.id, stack.end});
    progress_.samples.fetch_add(1, std::memory_order_relaxed);
    thread.unsampled_ns -= interval_ns_;
  }
}

}  // namespace framelens::record
