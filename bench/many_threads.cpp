// many_threads SECONDS: 256 threads write zones, marks and counters. Each lives for some seconds
// and is then replaced. Prints its process id, and at the end how many zones it wrote.
#include <framelens/framelens.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;

std::atomic<long> zones = 0;

void work(const std::stop_token& stop) {
  FRAMELENS_THREAD_NAME("worker");
  for (int round = 0; !stop.stop_requested(); ++round) {
    std::this_thread::sleep_for(50ms);
    FRAMELENS_ZONE("job");
    for (int step = 0; step < 49; ++step) {
      FRAMELENS_ZONE("step");
    }
    zones += 50;
    FRAMELENS_COUNTER("round", round);
    if (round % 20 == 0) FRAMELENS_MARK("checkpoint");
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(std::atoi(argv[1]));
  std::printf("%d\n", getpid());
  (void)std::fflush(stdout);
  std::vector<std::jthread> threads(256);
  for (std::jthread& thread : threads) thread = std::jthread(work);
  for (size_t frame = 0; std::chrono::steady_clock::now() < end; ++frame) {
    threads[(frame + 8) % threads.size()].request_stop();
    threads[frame % threads.size()] = std::jthread(work);
    std::this_thread::sleep_for(16ms);
    FRAMELENS_FRAME();
  }
  for (std::jthread& thread : threads) thread.request_stop();
  threads.clear();
  std::printf("%ld\n", zones.load());
}
