#include "record/symbol_worker.h"

#include <algorithm>
#include <set>

#include "base/clock.h"
#include "base/process.h"
#include "capture/rows.h"

namespace framelens::record {
namespace {

capture::SymbolDetail stored(binary::Symbolizer::Detail detail) {
  switch (detail) {
    case binary::Symbolizer::Detail::kDebugInfo:
      return capture::SymbolDetail::kDebugInfo;
    case binary::Symbolizer::Detail::kSymbols:
      return capture::SymbolDetail::kSymbols;
    case binary::Symbolizer::Detail::kDynamicSymbols:
      return capture::SymbolDetail::kDynamicSymbols;
    case binary::Symbolizer::Detail::kNone:
      break;
  }
  return capture::SymbolDetail::kNone;
}

}  // namespace

SymbolWorker::SymbolWorker(capture::Writer& writer, const std::vector<std::string>& debug_folders)
    : batch_(writer),
      search_{.debug_folders = debug_folders,
              .use_debuginfod = true,
              .cancelled = [this] { return cancelled_.load(); }},
      thread_([this] { run(); }) {}

SymbolWorker::~SymbolWorker() {
  finish();
  thread_.join();
}

void SymbolWorker::request(std::vector<Request> requests) {
  if (requests.empty()) return;
  const std::lock_guard lock(mutex_);
  std::move(requests.begin(), requests.end(), std::back_inserter(queue_));
  changed_.notify_all();
}

bool SymbolWorker::catch_up(int64_t patience_ns) {
  std::unique_lock lock(mutex_);
  const uint64_t due = rounds_ + (is_busy_ ? 1 : 0) + (queue_.empty() ? 0 : 1);
  return changed_.wait_for(lock, std::chrono::nanoseconds(patience_ns),
                           [&] { return rounds_ >= due; });
}

void SymbolWorker::finish() {
  const std::lock_guard lock(mutex_);
  finishing_ = true;
  changed_.notify_all();
}

void SymbolWorker::run() {
  lower_own_priority();
  for (bool last = false; !last;) {
    std::vector<Request> requests;
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return finishing_ || !queue_.empty(); });
      requests.swap(queue_);
      last = finishing_;
      is_busy_ = true;
    }
    // Neighbours share a compilation unit, and so what is in the caches.
    std::sort(requests.begin(), requests.end(), [](const Request& a, const Request& b) {
      return std::tie(a.module.id, a.address) < std::tie(b.module.id, b.address);
    });
    for (const Request& request : requests) {
      resolve(request);
      if (!batch_.flush_if_due(now_ns())) batch_.flush_if_large();
    }
    resolve_generated_code(last);
    batch_.flush();
    const std::lock_guard lock(mutex_);
    is_busy_ = false;
    ++rounds_;
    changed_.notify_all();
  }
  done_ = true;
}

void SymbolWorker::resolve(const Request& request) {
  const Module& module = request.module;
  if (!module.jit_pids.empty()) {
    unnamed_generated_code_.push_back(request);
  } else if (module.image) {
    const auto [entry, is_new] = symbolizers_.try_emplace(module.id, module.image, search_);
    binary::Symbolizer& symbolizer = entry->second;
    write(request, symbolizer.resolve(request.address));
    if (is_new) {
      batch_.add(capture::ModuleSymbolsRow{module.id, stored(symbolizer.detail()),
                                           symbolizer.debug_file()});
    }
  }
}

// A runtime may write its map long after the code ran, so unnamed addresses are tried again.
void SymbolWorker::resolve_generated_code(bool last_time) {
  std::set<uint32_t> refreshed;
  std::erase_if(unnamed_generated_code_, [&](const Request& request) {
    for (const uint32_t pid : request.module.jit_pids) {
      auto entry = perf_maps_.find(pid);
      if (entry == perf_maps_.end()) entry = perf_maps_.emplace(pid, perf_map_path(pid)).first;
      if (refreshed.insert(pid).second) entry->second.refresh(last_time);
      if (auto name = entry->second.resolve(request.address)) {
        write(request, {{binary::SourceFrame{.function = std::move(*name)}}});
        return true;
      }
    }
    return false;
  });
}

void SymbolWorker::write(const Request& request, std::span<const binary::SourceFrame> frames) {
  uint32_t depth = 0;
  for (const binary::SourceFrame& frame : frames) {
    const uint32_t module = request.module.id;
    uint32_t& function = functions_[fmt::format("{} {}\n{}\n{}", module, frame.function,
                                                frame.parameters, frame.scope_file)];
    if (function == 0) {
      function = static_cast<uint32_t>(functions_.size());
      batch_.add(capture::FunctionRow{function, module, frame.function, frame.parameters,
                                      frame.scope_file});
    }
    uint32_t file = 0;
    if (!frame.file.empty()) {
      const auto [entry, is_new] = files_.try_emplace(frame.file, files_.size() + 1);
      file = entry->second;
      if (is_new) batch_.add(capture::FileRow{file, frame.file});
    }
    batch_.add(capture::SymbolRow{request.location, depth++, function, file, frame.line});
  }
}

}  // namespace framelens::record
