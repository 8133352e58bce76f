// Serves the function hooks of every process in a session, and drains their rings into the capture.
#pragma once

#include <functional>
#include <list>

#include "record/gpu/vulkan_environment.h"
#include "record/hooks/event_reader.h"
#include "record/hooks/module_server.h"
#include "record/options.h"
#include "record/ring_decoder.h"

namespace framelens::record {

// Edits `environment` so that a game loads the hooks, which will ask for plans on the socket that
// is returned. It has the clock and the ring size of `session`.
Result<SessionSocket> prepare_hooks(wire::SessionKey session, const std::string& install_prefix,
                                    Environment& environment);

// For one thread.
class HookCollector {
 public:
  HookCollector(SessionSocket socket, const Options& options, capture::Writer& writer,
                capture::Batch& batch, Progress& progress, int64_t start_ns);

  int fd() const { return socket_.fd(); }
  const DetourMap& detours() const { return detours_; }

  // Takes the events before `time_ns`. The frames' rings must have been drained since that time,
  // which gave `scale` and `frame_ends`. Returns how long the rings can now be left alone.
  int64_t drain(int64_t time_ns, const TickScale& scale, std::span<const FrameEnd> frame_ends);

  // As drain(), and then lets go of every process.
  void finish(int64_t time_ns, const TickScale& scale, std::span<const FrameEnd> frame_ends);
  void write_inline_sites(std::function<bool()> cancelled);

 private:
  // A process from one exec on, and its forks.
  struct Image {
    HookCost cost;
    bool may_time = true;
    std::shared_ptr<const Mapping> table;  // Null once it has long been out of use.
    int64_t used_ns = 0;
  };
  struct Process {
    CallProcess shared;
    uint32_t image;
    std::list<EventReader> readers;
    int64_t alive_ns = 0;  // When it was last seen running.
    bool ended = false;
  };

  void receive();
  void welcome(const Connection& connection, const wire::hooks::Request& request);
  void ask_for_plan(Connection connection, const wire::hooks::Request& request);
  Process& process_of(const Connection& connection, const wire::hooks::Request& request);
  void check_processes(int64_t time_ns);
  void read_until(int64_t end_ns);
  void end_period(int64_t end_ns);
  void release(Process& process);
  void release(uint32_t image);
  void refuse_ring(int fd);
  void count_losses(const Mapping& memory);
  void add_loss(capture::LossReason reason, uint64_t count);
  void warn(const std::string& detail);

  SessionSocket socket_;
  std::vector<Connection> waiting_;
  binary::SymbolSearch search_;
  CallContext context_;
  DetourMap detours_;
  std::vector<Image> images_;
  std::list<Process> processes_;
  std::vector<FrameEnd> frame_ends_;  // That no period has ended at yet.
  int64_t next_check_ns_ = 0;
  std::set<std::string> warnings_;
  std::optional<ModuleServer> server_;
};

}  // namespace framelens::record
