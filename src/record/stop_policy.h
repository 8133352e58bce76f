// Decides when a recording is over, and what becomes of the game then.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "record/game_process.h"
#include "record/options.h"
#include "record/signals.h"
#include "record/status_line.h"

namespace framelens::record {

class StopPolicy {
 public:
  // `game` is null when we attached to options.pid.
  StopPolicy(const Options& options, GameProcess* game, Signals& signals, StatusLine& status,
             int64_t start_ns);

  // `instrumented` says whether any process that has the SDK or a layer still lives. The slower
  // checks are made only when `thorough`.
  bool should_stop(bool instrumented, bool thorough);

  // Until --duration is over.
  int64_t time_left_ns() const;

  // Passes signals on to the game. Returns whether there were any.
  bool take_interrupts();

  // For the capture: how the recording ended.
  std::string outcome() const;

  // Ends the game now if settle_game() would.
  void end_game_if_time_is_up();

  // Call when the recording has stopped. Ends the game or waits for it, as the options say, and
  // returns the exit status for the command.
  int settle_game();

 private:
  void pass_on_interrupt(bool to_handlers);
  bool leftovers_are_idle();
  void end_game();
  void rest();

  const Options& options_;
  GameProcess* game_;
  Signals& signals_;
  StatusLine& status_;
  std::optional<int64_t> deadline_ns_;
  bool time_is_up_ = false;
  bool ran_on_ = false;  // The game had to be ended.
  int interrupt_ = 0;
  int64_t interrupted_ns_ = 0;
  std::optional<int64_t> signal_handlers_ns_;
  int64_t give_up_ns_ = 0;
  bool target_ended_ = false;
  std::map<int, uint64_t> leftover_ticks_;
  int64_t leftovers_active_ns_ = 0;
  bool told_of_leftovers_ = false;
};

}  // namespace framelens::record
