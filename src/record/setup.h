// Prepares a recording, and describes it in its capture.
#pragma once

#include "record/game_process.h"
#include "record/options.h"
#include "record/overlay_host.h"
#include "record/perf_events.h"
#include "record/stacks/file_io_receiver.h"
#include "record/waves/helper_process.h"

namespace framelens::record {

// All that is made ready before the file is touched and the game runs.
struct Setup {
  // Where the kernel refuses perf events.
  bool polls(const Options& options) const { return options.sampling.samples && perf && !*perf; }

  SessionSocket socket;
  std::optional<GameProcess> game;
  std::vector<int> running_pids;
  Status layer;
  std::optional<SessionSocket> hook_socket;
  std::optional<SessionSocket> shader_socket;
  std::optional<OverlaySockets> overlay_sockets;
  std::optional<WaveHelper> wave_helper;
  std::optional<Result<FileIoReceiver>> files;
  std::optional<Result<PerfEvents>> perf;  // Nothing when none are wanted.
};

Result<Setup> set_up(const Options& options);

void describe_recording(const Options& options, const Setup& setup, int64_t start_ns,
                        capture::Batch& batch);

}  // namespace framelens::record
