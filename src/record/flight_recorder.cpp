#include "record/flight_recorder.h"

#include <filesystem>

#include "base/clock.h"
#include "base/text.h"
#include "overlay/services.h"
#include "record/output_file.h"

namespace framelens::record {
namespace {

// The frames after a hitch are needed to tell that it was one, and GPU times come late.
constexpr int64_t kAftermathNs = kSecond;
// Beyond --last, so that a save which starts late still finds all of it.
constexpr int64_t kSpareNs = 3 * kSecond;
// So many frames must be fast after a slow one, and the last few in a row, before the next is
// saved. A loading screen is then one save, and start-up none.
constexpr int kCalmFrames = 24;
constexpr int kCalmFirstFrames = 3;
constexpr int kUsualMostSaves = 20;
constexpr size_t kUsualMemoryBytes = size_t{256} << 20;

}  // namespace

std::string next_save_path(const std::string& path) {
  const std::map<int, std::string> earlier = excerpt::numbered_files(path);
  return excerpt::numbered_path(path, earlier.empty() ? 1 : earlier.rbegin()->first + 1);
}

Result<std::unique_ptr<FlightRecorder>> FlightRecorder::open(const Options& options,
                                                             std::string path, int64_t start_ns) {
  const FlightOptions& flight = options.flight;
  const excerpt::Limit limit{flight.memory_bytes != 0 ? flight.memory_bytes : kUsualMemoryBytes,
                             excerpt::AtLimit::kWrap, flight.kept_ns() + kSpareNs};
  auto memory =
      excerpt::RollingFile::open({.limit = limit, .start_ns = start_ns, .claim = claim_file});
  if (!memory) return memory.error();
  return std::unique_ptr<FlightRecorder>(
      new FlightRecorder(options, std::move(path), std::move(*memory)));
}

FlightRecorder::FlightRecorder(const Options& options, std::string path,
                               std::unique_ptr<excerpt::RollingFile> memory)
    : options_(options.flight),
      is_copy_(!options.flight.last_ns),
      path_(std::move(path)),
      memory_(std::move(memory)) {
  if (options.overlay) new_stacks_ = capture::file_header();
}

Status FlightRecorder::write(std::string_view chunk) {
  if (is_copy_ && is_full()) return Error{std::string(kFullMemory)};
  if (std::ranges::count(overlay::kStackChunks, excerpt::type_of(chunk)) != 0) {
    const std::lock_guard lock(stacks_mutex_);
    if (new_stacks_) *new_stacks_ += chunk;
  }
  return memory_->write(chunk);
}

std::string FlightRecorder::new_stacks() {
  const std::lock_guard lock(stacks_mutex_);
  return std::exchange(new_stacks_, capture::file_header()).value_or("");
}

void FlightRecorder::hold(std::optional<int64_t> time_ns) {
  held_ns_ = time_ns.value_or(INT64_MAX);
  memory_->keep_from(time_ns ? *time_ns - options_.kept_ns() : INT64_MAX);
}

void FlightRecorder::hurry() {
  if (request_) request_->due_ns = 0;
}

void FlightRecorder::on_frame(const DecodeContext::Series& series, int64_t end_ns,
                              int64_t duration_ns) {
  int& due = calm_frames_due_.try_emplace(series, kCalmFirstFrames).first->second;
  const bool is_slow = duration_ns > options_.slow_frame_ns.value_or(INT64_MAX);
  const bool was_calm = due == 0;
  if (!is_slow) due = std::max(due - 1, 0);
  if (is_slow && was_calm) due = kCalmFrames;
  if (is_slow && !was_calm) due = std::max(due, kCalmFirstFrames);
  if (!is_slow || !was_calm || request_) return;
  if (slow_frame_saves_++ >= options_.most_saves.value_or(kUsualMostSaves)) return;
  on_request(end_ns, fmt::format("a frame of {}", format_duration(duration_ns)));
}

void FlightRecorder::on_request(int64_t time_ns, std::string reason) {
  if (!request_)
    request_ = {std::min<int64_t>(time_ns, held_ns_) - options_.kept_ns(), time_ns + kAftermathNs,
                std::move(reason)};
}

FlightRecorder::Save FlightRecorder::save(const Request& request, int64_t end_ns) {
  const std::string path = next_save_path(path_);
  const Result<int64_t> from_ns =
      is_copy_ && is_full()
          ? Error{std::string(kFullMemory)}
          : memory_->save_period(path, {request.from_ns, end_ns}, "saved after " + request.reason);
  if (!from_ns) {
    return {from_ns.error(), end_ns,
            fmt::format("the save after {} failed: {}", printable(request.reason),
                        from_ns.error().message)};
  }
  std::error_code error;
  return {std::filesystem::absolute(path, error).string(), end_ns,
          fmt::format("saved {} to {}, after {}", format_duration(end_ns - *from_ns),
                      printable(path), printable(request.reason))};
}

std::optional<FlightRecorder::Save> FlightRecorder::step(int64_t time_ns,
                                                         const std::function<void()>& settle,
                                                         StatusLine& status) {
  if (saving_.valid() && saving_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    Save done = saving_.get();
    status.say_unless_blocked(done.message);
    return done;
  }
  if (slow_frame_saves_ > options_.most_saves.value_or(kUsualMostSaves) &&
      !std::exchange(has_said_full_, true)) {
    status.say_unless_blocked("slow frames are saved no more: raise --max-saves or --save-over");
  }
  if (!is_due(time_ns)) return std::nullopt;
  saving_ = std::async(std::launch::async,
                       [this, settle, time_ns, request = *std::exchange(request_, std::nullopt)] {
                         settle();
                         return save(request, time_ns);
                       });
  return std::nullopt;
}

void FlightRecorder::wait(StatusLine& status) {
  if (saving_.valid()) status.say(saving_.get().message);
}

Status FlightRecorder::finish(int64_t end_ns, const std::string& outcome, StatusLine& status) {
  if (request_) status.say(save(*request_, end_ns).message);
  if (is_copy_ || !options_.saves_the_end) return {};
  const std::string full = memory_->is_full() ? ", since names and stacks filled --max-size" : "";
  const auto saved =
      memory_->save_period(path_, {end_ns - options_.kept_ns(), end_ns}, outcome + full);
  return saved ? Status() : saved.error();
}

}  // namespace framelens::record
