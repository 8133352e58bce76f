#include "overlay/overlay.h"

#include <sys/eventfd.h>

#include <atomic>
#include <condition_variable>
#include <thread>

#include "base/clock.h"
#include "base/process.h"
#include "overlay/analyst.h"
#include "overlay/display.h"

namespace framelens::overlay {
namespace {

// After a look, the analyst rests this many times as long as it took. So it needs 2% of a core at
// most, until its rests are as long as they may be.
constexpr int64_t kRestFactor = 50;
constexpr int64_t kLongestRestNs = 2 * kSecond;

int64_t own_cpu_ns() { return read_clock_ns(CLOCK_THREAD_CPUTIME_ID); }

}  // namespace

class Overlay::Threads {
 public:
  Threads(Settings settings, RemoteControl control, Services services, capture::Writer& writer)
      : services_(std::move(services)),
        analyst_([this](const std::stop_token& stop) { analyse(stop); }),
        painter_([this, &writer, settings = std::move(settings),
                  control = std::move(control)](const std::stop_token& stop) mutable {
          Display display(std::move(settings), std::move(control), services_, history_, writer);
          paint(display, stop);
        }) {}

  FrameHistory& history() { return history_; }

  // Has the painter do something, soon.
  void post(std::function<void(Display&)> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    eventfd_write(wake_.get(), 1);
  }

  void on_flush(int64_t time_ns) {
    const std::lock_guard lock(mutex_);
    flushed_ns_ = time_ns;
    flushed_.notify_one();
  }

 private:
  void analyse(const std::stop_token& stop) {
    lower_own_priority();
    Analyst analyst(history_, services_);
    std::unique_lock lock(mutex_);
    for (int64_t due_ns = 1; flushed_.wait(lock, stop, [&] { return flushed_ns_ >= due_ns; }) &&
                             !stop.stop_requested();) {
      const int64_t flushed_ns = flushed_ns_;
      lock.unlock();
      Findings found = analyst.look(flushed_ns);
      const int64_t cpu_ns = own_cpu_ns();
      const int64_t took_ns = cpu_ns - analyst_cpu_ns_.exchange(cpu_ns);
      due_ns = flushed_ns + std::clamp<int64_t>(took_ns * kRestFactor, 1, kLongestRestNs);
      lock.lock();
      findings_ = std::move(found);
    }
  }

  void paint(Display& display, const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { eventfd_write(wake_.get(), 1); });
    for (bool is_last = false; !is_last;) {
      display.wait(wake_.get());
      eventfd_t count = 0;
      eventfd_read(wake_.get(), &count);
      is_last = stop.stop_requested();
      std::unique_lock lock(mutex_);
      const auto tasks = std::exchange(tasks_, {});
      lock.unlock();
      for (const auto& task : tasks) task(display);
      display.step([this] {
        const std::lock_guard held(mutex_);
        return findings_;
      });
      display.account(own_cpu_ns() + analyst_cpu_ns_, is_last);
    }
  }

  const Services services_;
  FrameHistory history_;
  UniqueFd wake_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::atomic<int64_t> analyst_cpu_ns_ = 0;

  std::mutex mutex_;  // Guards the next four.
  std::condition_variable_any flushed_;
  int64_t flushed_ns_ = 0;
  Findings findings_;
  std::vector<std::function<void(Display&)>> tasks_;

  std::jthread analyst_;
  std::jthread painter_;
};

Overlay::Overlay(Settings settings, RemoteControl control, Services services,
                 capture::Writer& writer)
    : threads_(std::make_unique<Threads>(std::move(settings), std::move(control),
                                         std::move(services), writer)) {}

Overlay::~Overlay() = default;

void Overlay::add_window(int pid, int inner_pid, Mapping memory) {
  if (memory.size() < 2 * wire::kPageBytes) return;
  threads_->post([window = std::make_shared<Window>(pid, inner_pid, std::move(memory))](
                     Display& display) { display.add_window(std::move(*window)); });
}

void Overlay::on_frame(const Series& series, int64_t end_ns, int64_t duration_ns) {
  threads_->history().add(series, end_ns, duration_ns);
}

void Overlay::on_flush(int64_t time_ns) { threads_->on_flush(time_ns); }

void Overlay::on_memory_full() {
  threads_->post([](Display& display) { display.on_memory_full(); });
}

void Overlay::on_saved(const Result<std::string>& path, int64_t end_ns) {
  threads_->post([path, end_ns](Display& display) { display.on_saved(path, end_ns); });
}

}  // namespace framelens::overlay
