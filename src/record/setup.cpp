#include "record/setup.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"
#include "record/description.h"
#include "record/gpu/gpu_environment.h"
#include "record/hooks/hook_collector.h"
#include "record/shaders/shader_server.h"
#include "record/stacks/polling_sampler.h"
#include "record/waves/wave_collector.h"

namespace framelens::record {
namespace {

using capture::SourceRow;
using capture::SourceState;

Status check_attachable(int pid) {
  const auto stat = process_stat(pid);
  if (!stat || stat->zombie)
    return fail("there is no process {}. Find the game's with pgrep.", pid);
  if (access(fmt::format("/proc/{}/fd", pid).c_str(), R_OK) != 0) {
    return fail("process {} ({}) is not yours to record. Run framelens as its user.", pid,
                printable(stat->name));
  }
  return {};
}

// Attaching takes two perf events for each thread and core.
void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Moves what was prepared into `target`.
template <typename T>
Status take_prepared(Result<T> prepared, std::optional<T>& target) {
  if (!prepared) return prepared.error();
  target = std::move(*prepared);
  return {};
}

Status equip_game(const Options& options, Setup& setup, Environment& environment) {
  std::string& sessions = environment[wire::kSessionsVariable];
  sessions += fmt::format("{}{:x}", sessions.empty() ? "" : ":", setup.socket.key().value);
  if (options.gpu.mode != GpuMode::kOff) {
    setup.layer = enable_gpu_timing(options.gpu, install_prefix(), environment);
  }
  if (options.sampling.samples && options.sampling.file_io)
    setup.files = FileIoReceiver::prepare(install_prefix(), environment);
  Status status;
  if (options.hooks.wanted()) {
    status = take_prepared(prepare_hooks(setup.socket.key(), install_prefix(), environment),
                           setup.hook_socket);
  }
  if (status && options.gpu.profile.wanted()) {
    status = take_prepared(prepare_shader_profile(environment), setup.shader_socket);
  }
  if (status && options.overlay) {
    status = setup.layer
                 ? take_prepared(OverlaySockets::prepare(environment), setup.overlay_sockets)
                 : setup.layer;
  }
  if (status && options.waves.wanted) {
    status = take_prepared(prepare_waves(options.waves, install_prefix(), environment),
                           setup.wave_helper);
  }
  return status;
}

void describe_sources(const Options& options, const Setup& setup, capture::Batch& batch) {
  namespace source = capture::source;
  if (options.providers.empty()) {
    batch.add(SourceRow{source::kEvents, SourceState::kOff, "turned off by --no-providers"});
  }
  if (options.gpu.mode == GpuMode::kOff) {
    batch.add(SourceRow{source::kGpu, SourceState::kOff, "turned off by --gpu off"});
  } else if (!setup.game) {
    batch.add(SourceRow{source::kGpu, SourceState::kUnavailable,
                        "GPU timing cannot be added to a running game: start the game with "
                        "'framelens record -- COMMAND' to get presents and GPU times"});
  } else if (!setup.layer) {
    batch.add(SourceRow{source::kGpu, SourceState::kUnavailable, setup.layer.error().message});
  } else {
    batch.add(SourceRow{source::kGpu, SourceState::kOn});
  }
  SampleOptions by_perf = options.sampling;
  by_perf.samples = by_perf.samples && !setup.polls(options);
  const std::string or_panels = options.flight.saves_the_end ? "" : " or the overlay's panels";
  describe_perf_sources(by_perf, setup.perf,
                        setup.polls(options) ? "" : "turned off by --no-samples" + or_panels,
                        "turned off by --no-switches" + or_panels, batch);
  if (setup.polls(options)) {
    batch.add(SourceRow{
        source::kSamples, SourceState::kOn,
        fmt::format("taken {} times a second by stopping each thread, which is coarser "
                    "and slower, since {}",
                    PollingSampler::rate_hz(options.sampling), setup.perf->error().message)});
    if (options.sampling.waits) batch.add(SourceRow{source::kWaits, SourceState::kOn});
    if (options.sampling.faults)
      batch.add(SourceRow{source::kFaults, SourceState::kOn,
                          "only dense bursts are seen without perf events"});
  }
  if (setup.files) {
    batch.add(*setup.files ? SourceRow{source::kFileIo, SourceState::kOn}
                           : SourceRow{source::kFileIo, SourceState::kUnavailable,
                                       setup.files->error().message});
  }
}

}  // namespace

Result<Setup> set_up(const Options& options) {
  auto socket = SessionSocket::open(!tsc_is_usable(), options.wait_when_full, options.ring_bytes);
  if (!socket) return socket.error();
  Setup setup{.socket = std::move(*socket)};
  std::vector<int> tids;
  if (options.pid != 0) {
    if (const Status status = check_attachable(options.pid); !status) return status.error();
    setup.running_pids = process_tree(options.pid);
    for (const int pid : setup.running_pids) {
      for (const int tid : threads_of(pid)) tids.push_back(tid);
    }
  } else {
    Environment environment = current_environment();
    if (const Status status = equip_game(options, setup, environment); !status)
      return status.error();
    auto game = GameProcess::prepare(options.command, environment);
    if (!game) return game.error();
    tids.push_back(game->pid());
    setup.game = std::move(*game);
  }
  raise_descriptor_limit();
  if (options.sampling.wants_perf_events()) {
    const auto start = setup.game ? PerfEvents::Start::kAtExec : PerfEvents::Start::kNow;
    setup.perf = PerfEvents::open(tids, start, options.sampling);
  }
  return setup;
}

void describe_recording(const Options& options, const Setup& setup, int64_t start_ns,
                        capture::Batch& batch) {
  namespace info = capture::info;
  SampleOptions sampling = options.sampling;
  if (setup.polls(options)) sampling.rate_hz = PollingSampler::rate_hz(sampling);
  describe_recorder(start_ns, setup.socket.key(), sampling, batch);
  batch.add(capture::InfoRow{
      info::kCommand, shell_words(setup.game ? options.command : command_line_of(options.pid))});
  batch.add(
      capture::InfoRow{info::kPid, std::to_string(setup.game ? setup.game->pid() : options.pid)});
  describe_sources(options, setup, batch);
}

}  // namespace framelens::record
