#include "record/symbol_worker.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/clock.h"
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
  changed_.notify_one();
}

void SymbolWorker::finish() {
  const std::lock_guard lock(mutex_);
  finishing_ = true;
  changed_.notify_one();
}

void SymbolWorker::run() {
  // The game comes first. On Linux this lowers the calling thread alone.
  setpriority(PRIO_PROCESS, gettid(), std::min(getpriority(PRIO_PROCESS, 0) + 10, 19));
  for (bool last = false; !last;) {
    std::vector<Request> requests;
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return finishing_ || !queue_.empty(); });
      requests.swap(queue_);
      last = finishing_;
    }
    // Neighbours share a compilation unit, and so what is in the caches.
    std::sort(requests.begin(), requests.end(), [](const Request& a, const Request& b) {
      return std::tie(a.module.id, a.address) < std::tie(b.module.id, b.address);
    });
    for (const Request& request : requests) {
      resolve(request);
      if (!batch_.flush_if_due(now_ns())) batch_.flush_if_large();
    }
    resolve_generated_code();
    batch_.flush();
  }
  done_ = true;
}

void SymbolWorker::resolve(const Request& request) {
  const Module& module = request.module;
  if (module.jit_pid != 0) {
    auto code = jit_code_.find(module.id);
    if (code == jit_code_.end()) {
      binary::PerfMap map(fmt::format("/tmp/perf-{}.map", module.jit_pid));
      code = jit_code_.emplace(module.id, JitCode{std::move(map), {}}).first;
    }
    code->second.unnamed.push_back(request);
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
void SymbolWorker::resolve_generated_code() {
  for (auto& [id, code] : jit_code_) {
    if (code.unnamed.empty()) continue;
    binary::PerfMap& map = code.map;
    map.refresh();
    std::erase_if(code.unnamed, [&](const Request& request) {
      auto name = map.resolve(request.address);
      if (name) write(request, {{binary::SourceFrame{.function = std::move(*name)}}});
      return name.has_value();
    });
  }
}

void SymbolWorker::write(const Request& request, std::span<const binary::SourceFrame> frames) {
  uint32_t depth = 0;
  for (const binary::SourceFrame& frame : frames) {
    const uint32_t module = request.module.id;
    uint32_t& function =
        functions_[fmt::format("{} {}\n{}", module, frame.function, frame.parameters)];
    if (function == 0) {
      function = static_cast<uint32_t>(functions_.size());
      batch_.add(capture::FunctionRow{function, module, frame.function, frame.parameters});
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
