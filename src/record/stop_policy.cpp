#include "record/stop_policy.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"

namespace framelens::record {
namespace {

// How long a game may take to shut down after Ctrl-C or SIGTERM.
constexpr int64_t kShutdownNs = 3 * kSecond;
// Signals this close together are one: timeout(1) signals us, and then our process group.
constexpr int64_t kEchoNs = 200 * kMillisecond;
// A signal that is not from the terminal may have gone to the whole process group or to us alone,
// and there is no telling which. Many games quit at once on a second one. So a process that has a
// handler is signalled only if it is still there after this long.
constexpr int64_t kHandlerDelayNs = kSecond;
// How long the processes that a launcher left must sleep to be taken for daemons.
constexpr int64_t kIdleNs = 2 * kSecond;

int exit_status_of(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

}  // namespace

StopPolicy::StopPolicy(const Options& options, GameProcess* game, Signals& signals,
                       StatusLine& status, int64_t start_ns)
    : options_(options), game_(game), signals_(signals), status_(status) {
  if (options.duration_ns) deadline_ns_ = start_ns + *options.duration_ns;
}

// Wrapper scripts do not pass signals on, so every process of the game gets them.
void StopPolicy::pass_on_interrupt(bool to_handlers) {
  for (const ProcessStat& process : game_->processes()) {
    const bool has_handler = (process.caught_signals >> (interrupt_ - 1) & 1) != 0;
    if (has_handler == to_handlers) kill(process.pid, interrupt_);
    if (has_handler && !to_handlers) signal_handlers_ns_ = now_ns() + kHandlerDelayNs;
  }
}

bool StopPolicy::take_interrupts() {
  bool any = false;
  while (const auto interrupt = signals_.take_interrupt()) {
    if (now_ns() - std::exchange(interrupted_ns_, now_ns()) < kEchoNs) continue;
    const bool is_first = std::exchange(interrupt_, interrupt->signal) == 0;
    if (game_ != nullptr && !interrupt->from_terminal) pass_on_interrupt(!is_first);
    give_up_ns_ =
        game_ != nullptr && is_first ? signal_handlers_ns_.value_or(now_ns()) + kShutdownNs : 0;
    any = true;
  }
  if (signal_handlers_ns_ && now_ns() >= *signal_handlers_ns_) {
    signal_handlers_ns_.reset();
    pass_on_interrupt(true);
  }
  return any;
}

int64_t StopPolicy::time_left_ns() const {
  return deadline_ns_ && interrupt_ == 0 ? std::max<int64_t>(*deadline_ns_ - now_ns(), 0)
                                         : INT64_MAX;
}

bool StopPolicy::leftovers_are_idle() {
  std::map<int, uint64_t> ticks;
  for (const ProcessStat& process : game_->processes()) ticks[process.pid] = process.cpu_ticks;
  if (ticks != std::exchange(leftover_ticks_, ticks) || leftovers_active_ns_ == 0) {
    leftovers_active_ns_ = now_ns();
  }
  return now_ns() - leftovers_active_ns_ > kIdleNs;
}

bool StopPolicy::should_stop(bool instrumented, bool thorough) {
  take_interrupts();
  const bool has_children = game_ != nullptr && game_->reap();
  if (game_ != nullptr && !has_children) return true;
  if (interrupt_ != 0) {
    const bool only_daemons_left =
        game_ != nullptr && game_->wait_status() && !instrumented && !signal_handlers_ns_;
    return only_daemons_left || now_ns() >= give_up_ns_;
  }
  time_is_up_ = deadline_ns_ && now_ns() >= *deadline_ns_;
  if (time_is_up_ || !thorough) return time_is_up_;

  if (game_ == nullptr) {
    const auto stat = process_stat(options_.pid);
    target_ended_ = !stat || stat->zombie;
    return target_ended_ && !instrumented;
  }
  if (!game_->wait_status()) return false;
  // A launcher may start the real game and exit.
  if (!std::exchange(told_of_leftovers_, true)) {
    status_.say_unless_blocked(
        "the command has ended; recording the processes that it left until they end or go "
        "idle (Ctrl-C stops)");
  }
  return !instrumented && leftovers_are_idle();
}

std::string StopPolicy::outcome() const {
  if (time_is_up_) return "stopped by --duration";
  if (game_ != nullptr && game_->wait_status()) {
    const int status = *game_->wait_status();
    if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
    return fmt::format("killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  }
  return target_ended_ ? "ended" : "recording interrupted";
}

void StopPolicy::rest() {
  pollfd wait{.fd = signals_.fd(), .events = POLLIN};
  poll(&wait, 1, 50);
  take_interrupts();
}

void StopPolicy::end_game() {
  for (const int signal : {SIGTERM, SIGKILL}) {
    for (const ProcessStat& process : game_->processes()) kill(process.pid, signal);
    const int64_t until_ns = now_ns() + kShutdownNs;
    while (game_->reap() && now_ns() < until_ns) rest();
  }
}

void StopPolicy::end_game_if_time_is_up() {
  if (game_ == nullptr || !time_is_up_ || options_.keep_running) return;
  ran_on_ = ran_on_ || !game_->wait_status();
  end_game();
}

int StopPolicy::settle_game() {
  if (game_ == nullptr) return 0;
  if (time_is_up_ && !options_.keep_running) {
    end_game_if_time_is_up();
    // Dying of our own signal is the end that the user asked for.
    const int status = exit_status_of(game_->wait_status().value_or(0));
    return ran_on_ && (status == 128 + SIGTERM || status == 128 + SIGKILL) ? 0 : status;
  }
  for (game_->reap(); !game_->wait_status(); game_->reap()) {
    if (interrupt_ != 0 && now_ns() >= give_up_ns_) break;
    // The recording failed early, but the game should still get the time that it was given.
    if (!options_.keep_running && deadline_ns_ && now_ns() >= *deadline_ns_) {
      time_is_up_ = true;
      return settle_game();
    }
    rest();
  }
  if (interrupt_ != 0) {
    for (const ProcessStat& process : game_->processes()) {
      status_.say(
          fmt::format("{} is still running, as process {}", printable(process.name), process.pid));
    }
  }
  return game_->wait_status() ? exit_status_of(*game_->wait_status()) : 128 + interrupt_;
}

}  // namespace framelens::record
