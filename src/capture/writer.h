// Appends chunks to a capture file, on a thread of its own, so that a slow disk does not hold up
// the draining of rings.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/file.h"
#include "base/result.h"

namespace framelens::capture {

// Any thread may call anything but finish(). After a write has failed, all else is discarded.
class Writer {
 public:
  // Starts with the file header and the schema.
  explicit Writer(UniqueFd file);
  ~Writer();

  // Waits while much is queued, which keeps memory bounded.
  void append(std::string chunk);

  bool failed() const { return failed_; }
  uint64_t bytes_written() const { return bytes_written_; }

  // Writes what is queued. The error is the system's reason alone.
  Status finish();

 private:
  void write_until_finished();

  UniqueFd file_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::string> queue_;
  size_t queued_bytes_ = 0;
  bool finishing_ = false;
  Status status_;
  std::atomic<bool> failed_ = false;
  std::atomic<uint64_t> bytes_written_ = 0;
  std::thread thread_;
};

}  // namespace framelens::capture
