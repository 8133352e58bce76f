// Keeps only the latest seconds of a recording, in memory, and saves them when something happens.
#pragma once

#include <future>
#include <memory>

#include "excerpt/rolling_file.h"
#include "record/options.h"
#include "record/ring_decoder.h"
#include "record/status_line.h"

namespace framelens::record {

inline constexpr std::string_view kFullMemory =
    "names and stacks fill the memory for the latest seconds: raise --max-size";

// Other recordings' saves stay as they are.
std::string next_save_path(const std::string& path);

// For the thread that drains the rings.
class FlightRecorder : public capture::Destination {
 public:
  struct Save {
    Result<std::string> path;
    int64_t end_ns;
    std::string message;
  };

  // Saves are numbered after `path`. Without --last it is the overlay's copy of a whole recording,
  // whose writes fail once it is full.
  static Result<std::unique_ptr<FlightRecorder>> open(const Options& options, std::string path,
                                                      int64_t start_ns);

  Status write(std::string_view chunk) override;
  Status rest() override { return memory_->rest(); }

  // What overlay::Services has of the same names. Any thread may call these three.
  std::string recent(int64_t from_ns, std::span<const capture::ChunkType> types) {
    return memory_->copy_since(from_ns, types);
  }
  std::string new_stacks();
  void hold(std::optional<int64_t> time_ns);

  // Then a recording that has no other output must end.
  bool is_full() const { return memory_->is_full(); }

  // Each asks for a save. What happens within a second of that goes into the same one.
  void on_frame(const DecodeContext::Series& series, int64_t end_ns, int64_t duration_ns);
  void on_request(int64_t time_ns, std::string reason);

  bool is_due(int64_t time_ns) const {
    return request_ && time_ns >= request_->due_ns && !saving_.valid();
  }
  // Starts a save that is due, and tells of and returns one that is done. `settle` runs on another
  // thread first, and brings all that has happened to the memory.
  std::optional<Save> step(int64_t time_ns, const std::function<void()>& settle,
                           StatusLine& status);

  // Has a save that is asked for start at the next step.
  void hurry();
  bool is_saving() const { return request_ || saving_.valid(); }
  // Waits for a save that has begun. Call it while what `settle` uses still exists.
  void wait(StatusLine& status);
  // After the writer has finished: saves what is still asked for, and then the end if the options
  // say so.
  Status finish(int64_t end_ns, const std::string& outcome, StatusLine& status);

 private:
  struct Request {
    int64_t from_ns;
    int64_t due_ns;
    std::string reason;
  };

  FlightRecorder(const Options& options, std::string path,
                 std::unique_ptr<excerpt::RollingFile> memory);
  Save save(const Request& request, int64_t end_ns);

  FlightOptions options_;
  bool is_copy_;
  std::atomic<int64_t> held_ns_ = INT64_MAX;
  std::mutex stacks_mutex_;
  std::optional<std::string> new_stacks_;  // Kept only for an overlay.
  std::string path_;
  std::unique_ptr<excerpt::RollingFile> memory_;
  std::optional<Request> request_;
  std::future<Save> saving_;
  std::map<DecodeContext::Series, int> calm_frames_due_;
  int slow_frame_saves_ = 0;
  bool has_said_full_ = false;
};

}  // namespace framelens::record
