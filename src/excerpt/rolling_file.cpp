#include "excerpt/rolling_file.h"

#include <sys/stat.h>

#include <filesystem>

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"

namespace framelens::excerpt {
namespace {

// For the outcome, the remarks and the end.
constexpr uint64_t kClosingBytes = 16 << 10;
// Before a file is closed, every thread's batch should have brought its rows of that file's time.
constexpr int64_t kHoldNs = 2 * capture::Batch::kFlushIntervalNs;
constexpr uint64_t kMostHeldBytes = uint64_t{16} << 20;

void write_end(capture::Batch& batch, int64_t end_ns, const std::string& outcome) {
  batch.add(capture::InfoRow{capture::info::kOutcome, outcome});
  batch.flush();
  batch.add(capture::EndRow{end_ns});
  batch.flush();
}

// The first time from `first_ns` to `last_ns` for which `holds`, or `last_ns`.
template <typename Holds>
int64_t first_time(int64_t first_ns, int64_t last_ns, const Holds& holds) {
  while (first_ns < last_ns) {
    const int64_t middle_ns = first_ns + (last_ns - first_ns) / 2;
    holds(middle_ns) ? last_ns = middle_ns : first_ns = middle_ns + 1;
  }
  return first_ns;
}

}  // namespace

Result<std::unique_ptr<RollingFile>> RollingFile::open(Setup setup) {
  std::unique_ptr<RollingFile> file(new RollingFile(std::move(setup)));
  const auto target = file->claim_next();
  if (!target) return target.error();
  const Status status =
      file->continue_in(Draft::make(*target, nullptr, {.from_ns = file->setup_.start_ns}), {});
  if (!status) return status.error();
  return file;
}

std::string RollingFile::path() const {
  const std::lock_guard lock(path_mutex_);
  return path_;
}

uint64_t RollingFile::room() const {
  return setup_.limit.bytes == 0 ? UINT64_MAX : setup_.limit.bytes - kClosingBytes;
}

Status RollingFile::file_status() {
  if (file().status()) return {};
  return fail("cannot write {}: {}", printable(path_), file().status().error().message);
}

bool RollingFile::writes_to(const std::string& path) {
  const std::lock_guard lock(mutex_);
  std::error_code error;
  const auto resolved = [&](const std::string& name) {
    return std::filesystem::weakly_canonical(name, error);
  };
  return !path_.empty() &&
         (resolved(path) == path_ || (rolls() && resolved(path) == resolved(setup_.path)));
}

std::vector<std::string> RollingFile::take_notes() {
  const std::lock_guard lock(path_mutex_);
  return std::exchange(notes_, {});
}

// Follows a file that was moved. Returns false if it has no name any more; `path_` is then free.
bool RollingFile::find_file() {
  struct stat own{};
  if (path_.empty() || fstat(file().fd(), &own) != 0) return true;
  const auto is_ours = [&](const std::string& path) {
    struct stat named{};
    return stat(path.c_str(), &named) == 0 && named.st_dev == own.st_dev &&
           named.st_ino == own.st_ino;
  };
  if (is_ours(path_)) return true;
  std::string path = read_link(fmt::format("/proc/self/fd/{}", file().fd()));
  const bool was_moved = is_ours(path);
  if (!was_moved) {
    path = path_;
    struct stat other{};
    for (int number = 1; lstat(path.c_str(), &other) == 0; ++number) {
      path = numbered_path(path_ + ".%d", number);
    }
  }
  const std::lock_guard lock(path_mutex_);
  notes_.push_back(was_moved ? fmt::format("{} was moved to {}", printable(path_), printable(path))
                   : path == path_
                       ? fmt::format("{} was removed, and is written again", printable(path_))
                       : fmt::format("{} was replaced, so the capture is written to {}",
                                     printable(path_), printable(path)));
  path_ = path;
  return was_moved;
}

// A file that has no room for what is held is about to be written anew anyway.
Status RollingFile::restore_file() {
  if (file().held_bytes() > 0 || find_file()) return {};
  const Status status = continue_in(draft(path_, {.from_ns = start_ns()}), dropped());
  if (status) return {};
  (void)take_notes();
  return fail("the file was removed, and {}", status.error().message);
}

Result<std::string> RollingFile::claim_next() {
  if (setup_.path.empty()) return std::string();
  return setup_.claim(rolls() ? numbered_path(setup_.path, ++number_) : setup_.path);
}

Result<Draft> RollingFile::draft(const std::string& target, Period period) {
  return Draft::make(target, live_.get(), period);
}

// The size of an excerpt is only known once it is written, so an estimate may need correcting.
Result<Draft> RollingFile::draft_to_fit(const std::string& target, int64_t from_ns, Keep keep) {
  file().survey();
  const uint64_t aim = keep == Keep::kNewest ? room() / 3 * 2 : room() - room() / 64;
  const uint64_t most = keep == Keep::kNewest ? room() / 8 * 7 : room();
  const int64_t end_ns = std::max(file().latest_ns(), from_ns) + 1;
  for (uint64_t budget = aim - std::min(file().untimed_bytes(), aim / 2); budget > room() / 32;) {
    Period period{.from_ns = from_ns};
    if (keep == Keep::kNewest) {
      period.from_ns = first_time(from_ns, end_ns, [&](int64_t time_ns) {
        return file().bytes_within({.from_ns = time_ns}) <= budget;
      });
    } else {
      period.to_ns = first_time(from_ns + 1, end_ns, [&](int64_t time_ns) {
        return file().bytes_within({from_ns, time_ns + 1}) > budget;
      });
    }
    auto attempt = Draft::make(target, live_.get(), period);
    if (!attempt) return attempt;
    const uint64_t bytes = attempt->excerpt().file().file_bytes();
    if (bytes <= most) return attempt;
    budget -= std::clamp(bytes - aim, budget / 16, budget / 2);
  }
  names_fill_it_ = full_ = true;
  return fail("names and stacks alone fill the limit");
}

Counts RollingFile::dropped() const {
  Counts counts = dropped_;
  for (const auto& [source, count] : live_->dropped()) {
    const auto before = dropped_by_making_.find(source);
    const uint64_t since = count - (before != dropped_by_making_.end() ? before->second : 0);
    if (since > 0) counts[source] += since;
  }
  return counts;
}

void RollingFile::tell_of_dropped(Excerpt& excerpt, const Counts& dropped) const {
  const std::string cause =
      wraps() ? fmt::format("by --max-size, with the first {}",
                            format_duration(excerpt.period().from_ns - setup_.start_ns))
              : "since they came after the file before had been closed: raise --max-size";
  for (const auto& [source, count] : dropped) {
    excerpt.batch().add(
        capture::SourceRow{source, capture::SourceState::kPartial,
                           fmt::format("{}{} were dropped {}", kDroppedRemark,
                                       format_count(static_cast<int64_t>(count)), cause)});
  }
}

Status RollingFile::publish_closed(Draft& draft, int64_t end_ns, const std::string& outcome) {
  if (draft.excerpt().period().from_ns == start_ns()) tell_of_dropped(draft.excerpt(), dropped());
  write_end(draft.excerpt().batch(), end_ns, outcome);
  bytes_ = draft.excerpt().file().file_bytes();
  const auto published = draft.publish();
  return published ? Status() : published.error();
}

Status RollingFile::continue_in(Result<Draft> draft, Counts dropped) {
  if (!draft) return draft.error();
  tell_of_dropped(draft->excerpt(), dropped);
  auto published = draft->publish();
  if (!published) return published.error();
  live_ = std::move(*published);
  dropped_ = std::move(dropped);
  dropped_by_making_ = live_->dropped();
  bytes_ = file().file_bytes();
  const std::lock_guard lock(path_mutex_);
  path_ = draft->target();
  return {};
}

Status RollingFile::wrap() {
  auto newest = draft_to_fit(path_, start_ns(), Keep::kNewest);
  if (!newest) return names_fill_it_ ? Status() : newest.error();
  Counts counts = dropped();
  for (const auto& [source, count] : newest->excerpt().dropped()) counts[source] += count;
  return continue_in(std::move(newest), std::move(counts));
}

Status RollingFile::roll_over() {
  std::string target = path_;
  int64_t from_ns = start_ns();
  do {
    auto oldest = draft_to_fit(target, from_ns, Keep::kOldest);
    if (!oldest) return names_fill_it_ && target == path_ ? Status() : oldest.error();
    auto next = claim_next();
    if (!next) return next.error();
    from_ns = oldest->excerpt().period().to_ns;
    target = *next;
    const std::string outcome = fmt::format("continued in {}", file_name_of(target));
    if (Status status = publish_closed(*oldest, from_ns, outcome); !status) return status;
  } while (file().bytes_within({.from_ns = from_ns}) >
           room() - std::min(file().untimed_bytes() + room() / 8, room()));
  return continue_in(draft(target, {.from_ns = from_ns}), {});
}

Status RollingFile::make_room() {
  if (file().held_bytes() == 0 || full_) return {};
  find_file();
  return wraps() ? wrap() : roll_over();
}

Status RollingFile::write(std::string_view chunk) {
  const std::lock_guard lock(mutex_);
  // A file without a limit is most likely never cut, so its chunks are not looked into.
  const bool is_plain = setup_.limit.bytes == 0 && !live_->is_cut();
  const auto extent = is_plain ? std::nullopt : std::optional(extent_of(chunk));
  for (const std::string& each : live_->follow(chunk, extent.value_or(Extent{}), !wraps())) {
    const auto known = each == chunk ? extent : std::nullopt;
    if (file().held_bytes() == 0 && file().file_bytes() + each.size() <= room()) {
      file().append(each, known);
      continue;
    }
    if (file().held_bytes() == 0) held_since_ns_ = now_ns();
    file().hold(each, known);
    if (setup_.limit.action == AtLimit::kStop) full_ = true;
  }
  bytes_ = file().file_bytes();
  if (Status status = file_status(); !status) return status;
  return wraps() || file().held_bytes() > kMostHeldBytes ? make_room() : Status();
}

Status RollingFile::rest() {
  const std::lock_guard lock(mutex_);
  // A cut copies all that is kept, so it is made only when half as much again has come.
  const int64_t keep_ns = setup_.limit.keep_ns;
  const int64_t from_ns = std::min<int64_t>(now_ns() - keep_ns, kept_from_ns_);
  if (keep_ns > 0 && file().held_bytes() == 0 && from_ns - start_ns() > keep_ns / 2)
    return continue_in(draft(path_, {.from_ns = from_ns}), {});
  return now_ns() - held_since_ns_ >= kHoldNs ? make_room() : Status();
}

Status RollingFile::settle() {
  const std::lock_guard lock(mutex_);
  Status status = file_status();
  if (status) status = make_room();
  return status ? restore_file() : status;
}

Status RollingFile::save_copy(const std::string& path, int64_t end_ns) {
  const std::lock_guard lock(mutex_);
  const auto target = setup_.claim(path);
  if (!target) return target.error();
  auto copy = draft(*target, {start_ns(), end_ns});
  if (!copy) return copy.error();
  Status status = publish_closed(*copy, end_ns, "copied from a running session");
  bytes_ = file().file_bytes();
  return status;
}

Result<int64_t> RollingFile::save_period(const std::string& path, Period period,
                                         const std::string& outcome) {
  const std::lock_guard lock(mutex_);
  const auto target = setup_.claim(path);
  if (!target) return target.error();
  period.from_ns = std::min(std::max(period.from_ns, start_ns()), period.to_ns);
  auto copy = draft(*target, period);
  if (!copy) return copy.error();
  const Status status = publish_closed(*copy, period.to_ns, outcome);
  bytes_ = file().file_bytes();
  return status ? Result<int64_t>(period.from_ns) : status.error();
}

std::string RollingFile::copy_since(int64_t from_ns, std::span<const capture::ChunkType> types) {
  const std::lock_guard lock(mutex_);
  file().survey();
  std::string bytes = capture::file_header();
  for (const ChunkFile::Entry& entry : file().entries()) {
    const bool is_old = entry.extent->is_timed() && entry.extent->last_ns < from_ns;
    if ((!is_old || is_for_census(entry.type)) && std::ranges::count(types, entry.type) != 0)
      bytes += file().read(entry);
  }
  return bytes;
}

Status RollingFile::move_to(const std::string& path, int64_t time_ns) {
  const std::lock_guard lock(mutex_);
  if (Status status = make_room(); !status) return status;
  const bool has_file = !path_.empty() && find_file();
  if (!has_file) (void)take_notes();
  if (full_) return fail("{} is full, and its session is ending", printable(path_));
  const auto target = setup_.claim(rolls() ? numbered_path(path, 1) : path);
  if (!target) return target.error();
  time_ns = std::max(time_ns, start_ns());
  // Where there is no file to close, the new one gets all.
  const bool takes_all = !has_file;
  auto rest = draft(*target, {.from_ns = takes_all ? start_ns() : time_ns});
  if (!rest) return rest.error();
  if (!takes_all) {
    auto first = draft(path_, {start_ns(), time_ns});
    if (!first) return first.error();
    const std::string outcome = fmt::format("continued in {}", file_name_of(*target));
    if (Status status = publish_closed(*first, time_ns, outcome); !status) return status;
  }
  setup_.path = path;
  number_ = 1;
  return continue_in(std::move(rest), takes_all ? dropped() : Counts());
}

Result<std::string> RollingFile::close(int64_t end_ns, const std::string& outcome) {
  const std::lock_guard lock(mutex_);
  Status status = file_status();
  if (status) status = make_room();
  if (status) status = restore_file();
  std::string stored = outcome;
  if (status && full_) {
    if (file().held_bytes() > 0) find_file();
    stored = fmt::format("stopped at the limit of {}{}", format_bytes(setup_.limit.bytes),
                         names_fill_it_ ? ", which names and stacks fill" : "");
    auto oldest = draft_to_fit(path_, start_ns(), Keep::kOldest);
    if (oldest) {
      status = publish_closed(*oldest, oldest->excerpt().period().to_ns, stored);
      return status ? Result<std::string>(stored) : status.error();
    }
    file().drop_held();
    end_ns = file().latest_ns();
  } else if (status && dropped() != dropped_) {
    status = continue_in(draft(path_, {.from_ns = start_ns()}), dropped());
  }
  if (!status) return status.error();
  write_end(live_->batch(), end_ns, stored);
  bytes_ = file().file_bytes();
  status = file_status();
  return status ? Result<std::string>(stored) : status.error();
}

}  // namespace framelens::excerpt
