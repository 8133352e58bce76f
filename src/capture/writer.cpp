#include "capture/writer.h"

#include <fcntl.h>

#include "capture/batch.h"
#include "capture/rows.h"

namespace framelens::capture {
namespace {

constexpr size_t kMaxQueuedBytes = size_t{16} << 20;
// With a pipe that nobody reads, a game that waits for room in its ring would hang for ever.
constexpr int kPatienceMs = 10'000;
// Waking the thread costs more than writing a small chunk does.
constexpr size_t kWorthWakingBytes = size_t{512} << 10;
constexpr std::chrono::milliseconds kLongestDelay{200};

template <typename... Rows>
void describe_tables(Batch& batch, const std::tuple<Rows...>* /*tag*/) {
  (for_each_column<Rows>([&](size_t /*index*/, const auto& column) {
     batch.add(SchemaRow{static_cast<uint16_t>(Rows::kTable.type), Rows::kTable.name, column.name,
                         column.kEncoding});
   }),
   ...);
  for (const std::string_view name : kSpanColumnNames) {
    batch.add(
        SchemaRow{static_cast<uint16_t>(ChunkType::kSpans), "spans", name, Encoding::kCustom});
    batch.add(SchemaRow{static_cast<uint16_t>(ChunkType::kCallSpans), "call_spans", name,
                        Encoding::kCustom});
  }
}

}  // namespace

std::string file_header() {
  FileHeader header{.version = kFormatVersion};
  kFileMagic.copy(header.magic.data(), header.magic.size());
  return {reinterpret_cast<const char*>(&header), sizeof(header)};
}

Writer::Writer(UniqueFd file, Destination* copy) : file_(std::move(file)), copy_(copy) {
  fcntl(file_.get(), F_SETFL, fcntl(file_.get(), F_GETFL) | O_NONBLOCK);
  append(file_header());
  start();
}

Writer::Writer(Destination& destination) : destination_(&destination) { start(); }

void Writer::start() {
  Batch batch(*this);
  describe_tables(batch, static_cast<const AllRows*>(nullptr));
  batch.flush();
  thread_ = std::thread([this] { write_until_finished(); });
}

Writer::~Writer() { (void)finish(); }

void Writer::append(std::string chunk) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return queued_bytes_ < kMaxQueuedBytes; });
  queued_bytes_ += chunk.size();
  queue_.push_back(std::move(chunk));
  if (queued_bytes_ >= kWorthWakingBytes) changed_.notify_all();
}

void Writer::sync() {
  std::unique_lock lock(mutex_);
  const uint64_t mine = ++syncs_asked_;
  changed_.notify_all();
  changed_.wait(lock, [&] { return syncs_done_ >= mine; });
}

Status Writer::finish() {
  if (thread_.joinable()) {
    {
      const std::lock_guard lock(mutex_);
      finishing_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }
  return status_;
}

Status Writer::write(std::string_view chunk) {
  if (copy_ != nullptr && chunk.starts_with(kChunkMagic) && !copy_->write(chunk)) copy_ = nullptr;
  return destination_ != nullptr ? destination_->write(chunk)
                                 : write_all(file_.get(), chunk, kPatienceMs);
}

void Writer::write_until_finished() {
  for (uint64_t syncs = 0;;) {
    std::vector<std::string> chunks;
    {
      std::unique_lock lock(mutex_);
      const bool is_last = finishing_ && queue_.empty();
      if (is_last) syncs = UINT64_MAX;
      if (std::exchange(syncs_done_, syncs) != syncs) changed_.notify_all();
      if (is_last) return;
      changed_.wait_for(lock, kLongestDelay, [&] {
        return finishing_ || queued_bytes_ >= kWorthWakingBytes || syncs_asked_ > syncs_done_;
      });
      syncs = syncs_asked_;
      chunks.swap(queue_);
      queued_bytes_ = 0;
    }
    changed_.notify_all();
    for (const std::string& chunk : chunks) {
      if (status_) status_ = write(chunk);
      if (status_) bytes_written_ += chunk.size();
    }
    if (status_ && destination_ != nullptr) status_ = destination_->rest();
    if (copy_ != nullptr && !copy_->rest()) copy_ = nullptr;
    failed_ = !status_;
  }
}

}  // namespace framelens::capture
