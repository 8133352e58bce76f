#include "job_queue.h"

#include <framelens/framelens.h>

namespace example {

JobQueue::JobQueue(int workers) {
  for (int number = 1; number <= workers; ++number) {
    workers_.emplace_back(
        [this, number](const std::stop_token& stop) { run_worker(stop, number); });
  }
}

void JobQueue::add(std::string name, std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  jobs_.push_back({std::move(name), std::move(work)});
  ++unfinished_;
  job_added_.notify_one();
}

void JobQueue::wait_for_all() {
  FRAMELENS_ZONE("wait for jobs");
  std::unique_lock lock(mutex_);
  all_done_.wait(lock, [&] { return unfinished_ == 0; });
}

void JobQueue::run_worker(const std::stop_token& stop, int number) {
  FRAMELENS_THREAD_NAME("worker " + std::to_string(number));
  std::unique_lock lock(mutex_);
  while (job_added_.wait(lock, stop, [&] { return !jobs_.empty(); })) {
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    {
      FRAMELENS_ZONE_DYNAMIC(job.name);
      job.work();
    }
    lock.lock();
    if (--unfinished_ == 0) all_done_.notify_all();
  }
}

}  // namespace example
