// Worker threads that run jobs in any order.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace example {

class JobQueue {
 public:
  explicit JobQueue(int workers);

  // The job appears in a capture as a zone called `name`.
  void add(std::string name, std::function<void()> work);
  void wait_for_all();

 private:
  struct Job {
    std::string name;
    std::function<void()> work;
  };

  void run_worker(const std::stop_token& stop, int number);

  std::mutex mutex_;
  std::condition_variable_any job_added_;
  std::condition_variable all_done_;
  std::deque<Job> jobs_;
  int unfinished_ = 0;
  std::vector<std::jthread> workers_;  // Last, so that they stop first.
};

}  // namespace example
