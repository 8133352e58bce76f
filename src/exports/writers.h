// What the writer of one format implements. To add one, declare it here and list it in export.cpp.
#pragma once

#include "base/file.h"
#include "exports/export.h"

namespace framelens::exports {

// After a write has failed, all else is discarded.
class Output {
 public:
  explicit Output(int fd) : fd_(fd) {}

  void add(std::string_view bytes) {
    pending_ += bytes;
    if (pending_.size() >= kBlockBytes) (void)flush();
  }
  const Status& flush() {
    if (status_) status_ = write_all(fd_, pending_);
    pending_.clear();
    return status_;
  }

 private:
  static constexpr size_t kBlockBytes = size_t{1} << 18;

  int fd_;
  std::string pending_;
  Status status_;
};

Result<std::string> write_chrome_json(const Job& job, Output& output);
Result<std::string> write_flame_graph(const Job& job, Output& output);
Result<std::string> write_folded(const Job& job, Output& output);
Result<std::string> write_html_report(const Job& job, Output& output);
Result<std::string> write_perfetto(const Job& job, Output& output);
Result<std::string> write_pprof(const Job& job, Output& output);

}  // namespace framelens::exports
