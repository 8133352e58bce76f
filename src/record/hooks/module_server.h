// Answers the games' requests for a plan, on a thread of its own, since a plan takes long to make.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <set>
#include <thread>

#include "base/process.h"
#include "record/hooks/detour_map.h"
#include "record/hooks/function_catalog.h"
#include "record/session_socket.h"

namespace framelens::record {

class ModuleServer {
 public:
  struct Job {
    Connection connection;
    wire::hooks::Request request;
    bool may_time;
  };

  ModuleServer(HookOptions options, binary::SymbolSearch search, capture::Writer& writer,
               FunctionCatalog& catalog, DetourMap& detours);
  ~ModuleServer() { stop(); }

  void add(Job job);
  // Games that still wait go on without hooks.
  void stop();
  // Those since the last call. After stop(), also those of globs that never matched.
  std::vector<std::string> take_warnings();

 private:
  void run();
  void serve(const Job& job);
  std::shared_ptr<const HookedModule> find_plan(const Job& job,
                                                const std::vector<MemoryMapping>& mappings);
  std::shared_ptr<const HookedModule> make_plan(std::shared_ptr<const binary::ElfImage> image,
                                                bool may_time);
  std::optional<wire::hooks::Outcome> install(const Job& job, const HookedModule& module,
                                              const std::vector<MemoryMapping>& mappings);
  void warn(const std::vector<std::string>& warnings);
  void leave_alone(const std::string& path, capture::ModuleHooks reason);

  // The thread's own.
  HookOptions options_;
  HookOptions unmatched_;
  binary::SymbolSearch search_;
  capture::Batch batch_;
  FunctionCatalog& catalog_;
  DetourMap& detours_;
  std::map<uint32_t, std::string> game_folders_;  // By image.
  std::map<std::string, std::shared_ptr<const HookedModule>> plans_;
  std::set<std::pair<std::string, capture::ModuleHooks>> left_alone_;
  uint32_t rows_ = 0;
  uint32_t next_id_ = wire::hooks::kFirstFunctionId;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> queue_;
  std::vector<std::string> warnings_;
  bool finishing_ = false;
  std::thread thread_;
};

}  // namespace framelens::record
