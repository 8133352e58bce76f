#include "record/process_tracker.h"

#include <sys/stat.h>

#include "base/text.h"
#include "capture/rows.h"

namespace framelens::record {
namespace {

constexpr std::string_view kVdso = "[vdso]";

// The names under which memory that a JIT compiler writes to shows up.
bool is_generated_code(std::string_view path) {
  return path.empty() || path == "//anon" || path.starts_with("/memfd:") ||
         path.starts_with("/dev/zero") || path.starts_with("/anon_hugepage") ||
         path.starts_with("/SYSV") || (path.starts_with('[') && path != kVdso);
}

// Changes when the file at `path` is replaced or rewritten. Empty if there is none.
std::string identity_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

// Where we can open what the process calls `path`. It may have another root, as in Steam's
// containers, or its executable may have been rebuilt since it started.
std::string reachable_path(uint32_t pid, const std::string& path) {
  std::string executable = fmt::format("/proc/{}/exe", pid);
  if (path.ends_with(" (deleted)") && read_link(executable) == path) return executable;
  std::string rooted = fmt::format("/proc/{}/root{}", pid, path);
  const std::string identity = identity_of(rooted);
  return identity.empty() || identity == identity_of(path) ? path : rooted;
}

}  // namespace

ProcessTracker::ProcessTracker(capture::Batch& batch, std::function<void(int)> on_sdk_loaded)
    : batch_(batch),
      on_sdk_loaded_(std::move(on_sdk_loaded)),
      kernel_module_(add_module(capture::kKernelModule, {}, {})) {}

uint32_t ProcessTracker::add_module(std::string_view path, std::string_view build_id,
                                    Module module) {
  module.id = static_cast<uint32_t>(modules_.size());
  batch_.add(capture::ModuleRow{module.id, path, build_id});
  modules_.push_back(std::move(module));
  return modules_.back().id;
}

uint32_t ProcessTracker::file_module(uint32_t pid, const std::string& path,
                                     const std::string& build_id) {
  const std::string source = path == kVdso ? path : reachable_path(pid, path);
  const std::string key = path + '\0' + (build_id.empty() ? identity_of(source) : build_id);
  uint32_t& id = file_modules_[key];
  if (id != 0) return id;

  const auto image =
      path == kVdso ? binary::ElfImage::vdso() : binary::ElfImage::open(source, path);
  // A file that changed since it was mapped would give wrong stacks and names.
  if (image && (build_id.empty() || (*image)->build_id().starts_with(build_id))) {
    id = add_module(path, (*image)->build_id(), {.image = *image});
  } else {
    id = add_module(path, build_id, {});
  }
  return id;
}

void ProcessTracker::on_mapping(int64_t time_ns, uint32_t pid, const CodeMapping& mapping,
                                const std::string& build_id) {
  if (mapping.path == "[vsyscall]") return;
  if (file_name_of(mapping.path).starts_with("libframelens.so"))
    on_sdk_loaded_(static_cast<int>(pid));
  Process& process = processes_[pid];
  const bool generated = is_generated_code(mapping.path);
  if (generated && process.jit_module == 0) {
    process.jit_module = add_module(capture::kJitModule, {}, {.jit_pid = pid});
  }
  const uint32_t id = generated ? process.jit_module : file_module(pid, mapping.path, build_id);
  // Perf maps list generated code by its address in memory.
  const uint64_t offset = generated ? mapping.start : mapping.file_offset;
  process.space.map(mapping.start, mapping.end, offset, modules_[id].image, id);
  batch_.add(
      capture::MappingRow{time_ns, pid, id, mapping.start, mapping.end - mapping.start, offset});
}

void ProcessTracker::adopt(uint32_t pid, int64_t time_ns) {
  const auto number = static_cast<int>(pid);
  const auto stat = process_stat(number);
  if (!stat) return;
  batch_.add(capture::ProcessRow{time_ns, pid, capture::ProcessEvent::kSeen,
                                 static_cast<uint32_t>(stat->parent), stat->name});
  for (const int tid : threads_of(number))
    on_name(time_ns, pid, tid, thread_name(number, tid), false);
  for (const CodeMapping& mapping : code_mappings_of(number)) on_mapping(time_ns, pid, mapping, {});
}

void ProcessTracker::reread_mappings(int64_t time_ns) {
  for (const auto& [pid, process] : processes_) {
    for (const CodeMapping& mapping : code_mappings_of(static_cast<int>(pid))) {
      on_mapping(time_ns, pid, mapping, {});
    }
  }
}

void ProcessTracker::on_fork(int64_t time_ns, uint32_t pid, uint32_t tid, uint32_t parent_pid,
                             uint32_t parent_tid) {
  const Process& parent = processes_[parent_pid];
  const auto inherited = parent.threads.find(parent_tid);
  const std::string name = inherited != parent.threads.end() ? inherited->second : std::string();
  if (pid != parent_pid) {
    processes_[pid] = {.space = parent.space};
    batch_.add(capture::ProcessRow{time_ns, pid, capture::ProcessEvent::kFork, parent_pid, name});
  }
  processes_[pid].threads[tid] = name;
  batch_.add(capture::ThreadRow{time_ns, pid, tid, capture::ThreadEvent::kStart, name});
}

void ProcessTracker::on_name(int64_t time_ns, uint32_t pid, uint32_t tid, std::string_view name,
                             bool is_exec) {
  Process& process = processes_[pid];
  if (is_exec) {
    process = {};
    batch_.add(capture::ProcessRow{time_ns, pid, capture::ProcessEvent::kExec, 0, name});
  }
  process.threads[tid] = name;
  batch_.add(capture::ThreadRow{time_ns, pid, tid, capture::ThreadEvent::kKernelName, name});
}

void ProcessTracker::on_exit(int64_t time_ns, uint32_t pid, uint32_t tid) {
  batch_.add(capture::ThreadRow{time_ns, pid, tid, capture::ThreadEvent::kExit, {}});
  const auto process = processes_.find(pid);
  if (process == processes_.end()) return;
  process->second.threads.erase(tid);
  if (!process->second.threads.empty()) return;
  processes_.erase(process);
  batch_.add(capture::ProcessRow{time_ns, pid, capture::ProcessEvent::kExit, 0, {}});
}

const binary::AddressSpace& ProcessTracker::address_space(uint32_t pid) const {
  const auto process = processes_.find(pid);
  return process != processes_.end() ? process->second.space : empty_space_;
}

}  // namespace framelens::record
