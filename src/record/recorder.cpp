#include "record/recorder.h"

#include <poll.h>
#include <unistd.h>

#include <filesystem>

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "capture/writer.h"
#include "record/flight_recorder.h"
#include "record/hooks/hook_collector.h"
#include "record/output_file.h"
#include "record/perf_collector.h"
#include "record/ring_collector.h"
#include "record/sdk_finder.h"
#include "record/setup.h"
#include "record/shaders/shader_server.h"
#include "record/stacks/polling_sampler.h"
#include "record/stop_policy.h"
#include "record/waves/wave_collector.h"

namespace framelens::record {
namespace {

constexpr int64_t kTidyIntervalNs = 250 * kMillisecond;
constexpr int64_t kSymbolWaitNs = 2 * kSecond;
constexpr int64_t kOverlaySymbolWaitNs = 500 * kMillisecond;
constexpr std::string_view kSaveMark = "framelens save: ";  // As in FRAMELENS_SAVE.

class Recorder {
 public:
  Recorder(const Options& options, Setup& setup, capture::Writer& writer, FlightRecorder* flight,
           int64_t start_ns, Signals& signals)
      : start_ns_(start_ns),
        tests_drivers_(options.gpu.self_test),
        signals_(signals),
        writer_(writer),
        flight_(flight),
        keeps_all_(!options.flight.last_ns),
        batch_(writer_),
        policy_(options, setup.game ? &*setup.game : nullptr, signals, status_, start_ns),
        finder_(options.pid) {
    describe_recording(options, setup, start_ns, batch_);
    batch_.flush();
    rings_.emplace(std::move(setup.socket), setup.game ? getpid() : options.pid, batch_, progress_,
                   start_ns);
    if (!options.gpu.shader_code) rings_->pipelines().leave_out_code();
    for (const ProviderRule& rule : options.providers) rings_->provider_filters().enable(rule);
    if (setup.hook_socket) {
      hooks_.emplace(std::move(*setup.hook_socket), options, writer_, batch_, progress_, start_ns);
    }
    if (setup.shader_socket)
      shaders_.emplace(std::move(*setup.shader_socket), options.gpu, writer_);
    if (setup.wave_helper) waves_.emplace(std::move(*setup.wave_helper), options.waves, writer_);
    start_stacks(options, setup);
    if (setup.overlay_sockets) {
      overlay_.emplace(
          std::move(*setup.overlay_sockets), *options.overlay, *flight_,
          [this] { settle(kOverlaySymbolWaitNs); }, writer_, status_);
    }
    if (flight_ == nullptr) return;
    rings_->observe(
        [this](const auto& series, int64_t end_ns, int64_t duration_ns) {
          flight_->on_frame(series, end_ns, duration_ns);
          if (overlay_) overlay_->overlay().on_frame(series, end_ns, duration_ns);
        },
        [this](int64_t time_ns, std::string_view text) {
          if (text.starts_with(kSaveMark))
            flight_->on_request(time_ns, std::string(text.substr(kSaveMark.size())));
        });
  }

  Recording run(const std::string& path, bool is_regular) {
    collect();
    if (overlay_) end_overlay();
    if (flight_ != nullptr) flight_->wait(status_);
    if (waves_) waves_->stop();
    shaders_.reset();
    const int64_t end_ns = now_ns();
    const std::string outcome = policy_.outcome();
    if (keeps_all_) batch_.add(capture::InfoRow{capture::info::kOutcome, outcome});
    if (hooks_) {
      rings_->drain();
      hooks_->finish(end_ns, rings_->scale(), rings_->frame_ends());
    }
    rings_->finish();
    batch_.flush();
    perf_.reset();
    poller_.reset();
    if (hooks_) {
      status_.show("looking for inlined functions");
      hooks_->write_inline_sites([this] { return writer_.failed() || policy_.take_interrupts(); });
    }
    finish_symbols();
    if (waves_) {
      policy_.end_game_if_time_is_up();
      status_.show("naming the sampled shaders (Ctrl-C skips this)");
      waves_->describe_code(is_regular && keeps_all_ ? std::optional(path) : std::nullopt,
                            [this] { return writer_.failed() || policy_.take_interrupts(); });
    }
    if (tests_drivers_) {
      policy_.end_game_if_time_is_up();  // The self-test needs the GPU to itself.
      rings_->driver_trust().test_new_drivers(
          {[this](const std::string& text) { status_.show(text); },
           [this] { return writer_.failed() || policy_.take_interrupts(); }});
    }
    batch_.flush();
    const bool written = close(path, end_ns, outcome);
    status_.clear();
    Recording recording{
        .exit_status = policy_.settle_game(),
        .zones = keeps_all_ ? progress_.zone_events / 2 + progress_.call_totals : 0};
    if (!written && recording.exit_status == 0) recording.exit_status = 1;
    if (written && is_regular) recording.path = path;
    return recording;
  }

 private:
  void start_stacks(const Options& options, Setup& setup) {
    if (!setup.perf || (!*setup.perf && !setup.polls(options))) return;
    symbols_.emplace(writer_, options.sampling.debug_folders);
    const StackServices services{writer_, *symbols_, hooks_ ? &hooks_->detours() : nullptr,
                                 [this](int pid) { finder_.expect(pid); }};
    std::optional<FileIoReceiver> files;
    if (setup.files && *setup.files) files = std::move(**setup.files);
    if (*setup.perf) {
      perf_.emplace(std::move(**setup.perf), setup.running_pids, services, progress_,
                    std::move(files));
    } else {
      poller_.emplace(setup.game ? setup.game->pid() : options.pid, options.sampling, services,
                      progress_, std::move(files));
    }
  }

  // Returns whether all is in the file.
  bool close(const std::string& path, int64_t end_ns, const std::string& outcome) {
    if (keeps_all_) batch_.add(capture::EndRow{end_ns});
    batch_.flush();
    if (const Status written = writer_.finish(); !written) {
      status_.say(fmt::format(
          "recording stopped, since writing {} failed after {}: {}. What was written opens with "
          "'framelens report'. Make room, or choose another place with -o.",
          printable(path), format_bytes(writer_.bytes_written()), written.error().message));
      return false;
    }
    const Status saved = flight_ != nullptr ? flight_->finish(end_ns, outcome, status_) : Status();
    if (!saved) status_.say(saved.error().message);
    return static_cast<bool>(saved);
  }

  // Has all that has happened written, but for what waits in `batch_`. Any thread may call it.
  void settle(int64_t symbol_wait_ns) {
    if (perf_) perf_->flush();
    if (poller_) poller_->flush();
    if (symbols_) symbols_->catch_up(symbol_wait_ns);
    writer_.sync();
  }

  void step_flight(int64_t time_ns) {
    if (signals_.take_save_request()) flight_->on_request(time_ns, "SIGUSR1");
    if (flight_->is_due(time_ns)) batch_.flush();
    const auto saved = flight_->step(time_ns, [this] { settle(kSymbolWaitNs); }, status_);
    if (saved && overlay_) overlay_->overlay().on_saved(saved->path, saved->end_ns);
  }

  // Whoever has asked it for a save is still told of that.
  void end_overlay() {
    overlay_->step();
    for (flight_->hurry(); flight_->is_saving(); poll(nullptr, 0, 2)) step_flight(now_ns());
    overlay_.reset();
  }

  void collect() {
    int64_t next_tidy_ns = 0;
    for (;;) {
      const int64_t time_ns = now_ns();
      finder_.search(*rings_, time_ns);
      const bool thorough = time_ns >= next_tidy_ns;
      int64_t rest_ns = thorough ? rings_->drain_and_tidy() : rings_->drain();
      if (hooks_) {
        rest_ns = std::min(rest_ns, hooks_->drain(time_ns, rings_->scale(), rings_->frame_ends()));
      }
      if (thorough) {
        next_tidy_ns = time_ns + kTidyIntervalNs;
        status_.show_progress(progress_, time_ns - start_ns_, writer_.bytes_written());
      }
      if (batch_.flush_if_due(time_ns) && overlay_) overlay_->overlay().on_flush(time_ns);
      if (overlay_) overlay_->step();
      if (writer_.failed() || policy_.should_stop(rings_->has_clients(), thorough)) return;
      if (!keeps_all_ && flight_->is_full()) return;
      if (flight_ != nullptr) step_flight(time_ns);

      std::array<pollfd, 4> waits{{{rings_->fd(), POLLIN, 0},
                                   {signals_.fd(), POLLIN, 0},
                                   {hooks_ ? hooks_->fd() : -1, POLLIN, 0},
                                   {overlay_ ? overlay_->fd() : -1, POLLIN, 0}}};
      const timespec timeout =
          to_timespec(std::min({rest_ns, next_tidy_ns - time_ns, policy_.time_left_ns()}));
      ppoll(waits.data(), waits.size(), &timeout, nullptr);
    }
  }

  void finish_symbols() {
    if (!symbols_) return;
    symbols_->finish();
    for (int waited_ms = 0; !symbols_->done(); waited_ms += 5) {
      if (waited_ms == 500) status_.show("reading symbols (Ctrl-C cancels downloads)");
      if (writer_.failed() || policy_.take_interrupts()) symbols_->cancel_downloads();
      poll(nullptr, 0, 5);
    }
    symbols_.reset();
  }

  int64_t start_ns_;
  bool tests_drivers_;
  Signals& signals_;
  Progress progress_;
  StatusLine status_;
  capture::Writer& writer_;
  FlightRecorder* flight_;  // Null without --last or an overlay.
  bool keeps_all_;
  capture::Batch batch_;
  StopPolicy policy_;
  std::optional<RingCollector> rings_;
  std::optional<HookCollector> hooks_;
  std::optional<ShaderServer> shaders_;
  std::optional<WaveCollector> waves_;
  SdkFinder finder_;
  std::optional<SymbolWorker> symbols_;
  std::optional<PerfCollector> perf_;
  std::optional<PollingSampler> poller_;
  std::optional<OverlayHost> overlay_;
};

// Null if none is needed. The overlay has one even beside a whole recording, to analyse and to
// save.
Result<std::unique_ptr<FlightRecorder>> open_flight(const Options& options, const std::string& path,
                                                    int64_t start_ns) {
  const FlightOptions& flight = options.flight;
  if (!flight.last_ns && !options.overlay) return std::unique_ptr<FlightRecorder>();
  if (!flight.last_ns) {
    std::error_code error;
    return FlightRecorder::open(
        options, std::filesystem::is_other(path, error) ? kDefaultOutput : path, start_ns);
  }
  // A game may be started in a folder that cannot be written, and never be asked for a save.
  if (flight.saves_the_end || options.output) {
    const auto claimed = claim_file(flight.saves_the_end ? path : next_save_path(path));
    if (!claimed) return claimed.error();
  }
  return FlightRecorder::open(options, path, start_ns);
}

}  // namespace

Result<Recording> record(const Options& options) {
  const int64_t attach_ns = now_ns();
  const std::string path = options.output.value_or(kDefaultOutput);
  auto opened = open_flight(options, path, attach_ns);
  if (!opened) return opened.error();
  FlightRecorder* const flight = opened->get();
  std::optional<OutputFile> output;
  if (options.flight.saves_the_end) {
    auto reserved = OutputFile::reserve(options.output);
    if (!reserved) return reserved.error();
    output.emplace(std::move(*reserved));
  }
  auto setup = set_up(options);
  if (!setup) return setup.error();
  Signals signals(flight != nullptr);
  const int64_t start_ns = setup->game ? now_ns() : attach_ns;
  if (setup->game) {
    if (const Status status = setup->game->start(); !status) return status.error();
  }
  auto file = output ? output->take() : UniqueFd();
  if (!file) return file.error();
  // The flight recorder puts a whole file in its place at the end.
  if (options.flight.last_ns) file->reset();
  const auto writer = options.flight.last_ns
                          ? std::make_unique<capture::Writer>(*flight)
                          : std::make_unique<capture::Writer>(std::move(*file), flight);
  if (options.on_start) {
    writer->sync();
    options.on_start();
  }
  return Recorder(options, *setup, *writer, flight, start_ns, signals)
      .run(path, output && output->is_regular());
}

}  // namespace framelens::record
