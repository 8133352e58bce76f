// A capture file that never outgrows a limit, and that opens at every moment. Files are cut at a
// time, so that every source covers the same period.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "capture/writer.h"
#include "excerpt/draft.h"
#include "excerpt/limit.h"
#include "excerpt/series.h"

namespace framelens::excerpt {

// Any thread may call anything. Its writer must not be given an end row or an outcome.
class RollingFile : public capture::Destination {
 public:
  struct Setup {
    std::string path;  // Empty to keep it in memory. For kNewFile, a pattern.
    Limit limit;
    int64_t start_ns = 0;
    // Asked before a file is made. What it returns is the path to replace, with links resolved.
    std::function<Result<std::string>(const std::string&)> claim;
  };

  static Result<std::unique_ptr<RollingFile>> open(Setup setup);

  Status write(std::string_view chunk) override;
  Status rest() override;

  // What is newer than this time stays, however old it gets, unless the limit of bytes is reached.
  void keep_from(int64_t time_ns) { kept_from_ns_ = time_ns; }
  // The recording should end now. Chunks are still taken, for the names that they bring.
  bool is_full() const { return full_; }
  std::string path() const;
  uint64_t bytes() const { return bytes_; }
  // Whether `path` names the file, or the series, that is being written.
  bool writes_to(const std::string& path);
  // What was done about a file that somebody moved, removed or replaced, since the last call.
  std::vector<std::string> take_notes();

  // For these the writer should have been given all that happened before now.
  // Puts into files what waits in memory, and writes the file again if it is gone.
  Status settle();
  // Writes a closed copy.
  Status save_copy(const std::string& path, int64_t end_ns);
  // The same for what it still has of a period. Returns where that starts.
  Result<int64_t> save_period(const std::string& path, Period period, const std::string& outcome);
  // A quick copy in memory, of the chunks of these types that reach beyond `from_ns` or describe
  // something. Chunks are not cut, so sources start at different times before it.
  std::string copy_since(int64_t from_ns, std::span<const capture::ChunkType> types);
  // Closes the file at `time_ns`, and goes on in another.
  Status move_to(const std::string& path, int64_t time_ns);
  // `outcome` is not used if the file is full. Returns the outcome that was stored.
  Result<std::string> close(int64_t end_ns, const std::string& outcome);

 private:
  enum class Keep { kOldest, kNewest };

  explicit RollingFile(Setup setup) : setup_(std::move(setup)) {}
  ChunkFile& file() { return live_->file(); }
  int64_t start_ns() const { return live_->period().from_ns; }
  bool wraps() const { return setup_.limit.action == AtLimit::kWrap; }
  bool rolls() const { return setup_.limit.action == AtLimit::kNewFile; }
  uint64_t room() const;
  Status file_status();
  bool find_file();
  Status restore_file();
  Result<std::string> claim_next();
  Result<Draft> draft(const std::string& target, Period period);
  Result<Draft> draft_to_fit(const std::string& target, int64_t from_ns, Keep keep);
  Counts dropped() const;
  void tell_of_dropped(Excerpt& excerpt, const Counts& dropped) const;
  Status publish_closed(Draft& draft, int64_t end_ns, const std::string& outcome);
  Status continue_in(Result<Draft> draft, Counts dropped);
  Status make_room();
  Status wrap();
  Status roll_over();

  Setup setup_;
  int number_ = 0;
  std::mutex mutex_;
  std::unique_ptr<Excerpt> live_;
  Counts dropped_;            // Before `live_` was made.
  Counts dropped_by_making_;  // What `live_` counted then.
  int64_t held_since_ns_ = 0;
  bool names_fill_it_ = false;
  std::atomic<int64_t> kept_from_ns_ = INT64_MAX;
  std::atomic<bool> full_ = false;
  std::atomic<uint64_t> bytes_ = 0;
  mutable std::mutex path_mutex_;  // Apart, since the other is held while files are copied.
  std::string path_;
  std::vector<std::string> notes_;
};

}  // namespace framelens::excerpt
