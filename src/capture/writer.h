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

std::string file_header();

// Takes a writer's chunks in place of a plain file, on the writer's thread. It has no file header.
class Destination {
 public:
  virtual ~Destination() = default;
  virtual Status write(std::string_view chunk) = 0;
  // Called whenever the queue has been emptied, and so several times a second.
  virtual Status rest() = 0;
};

// Any thread may call anything but finish(). After a write has failed, all else is discarded.
class Writer {
 public:
  // Starts with the file header and the schema. `copy` gets every chunk too, until it fails.
  explicit Writer(UniqueFd file, Destination* copy = nullptr);
  explicit Writer(Destination& destination);
  ~Writer();

  // Waits while much is queued, which keeps memory bounded.
  void append(std::string chunk);

  // Returns when all that was appended before has been written, or writing has failed.
  void sync();

  bool failed() const { return failed_; }
  uint64_t bytes_written() const { return bytes_written_; }

  // Writes what is queued. The error is the system's reason alone.
  Status finish();

 private:
  void start();
  Status write(std::string_view chunk);
  void write_until_finished();

  UniqueFd file_;
  Destination* destination_ = nullptr;
  Destination* copy_ = nullptr;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::string> queue_;
  size_t queued_bytes_ = 0;
  uint64_t syncs_asked_ = 1;  // So that the file is a capture from its first moment.
  uint64_t syncs_done_ = 0;
  bool finishing_ = false;
  Status status_;
  std::atomic<bool> failed_ = false;
  std::atomic<uint64_t> bytes_written_ = 0;
  std::thread thread_;
};

}  // namespace framelens::capture
