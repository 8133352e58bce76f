// The container of an ETL file: buffers, which may be compressed, and the records in them.
#pragma once

#include <functional>

#include "capture/bytes.h"
#include "convert/builder.h"
#include "events/schema.h"

namespace framelens::convert::etl {

struct Record {
  enum class Kind : uint8_t { kKernel, kEvent, kOther };

  Kind kind = Kind::kOther;
  int64_t time_ns = 0;  // Since the session started.
  ThreadId thread;      // Some of the kernel's records have none.
  uint16_t cpu = 0;
  uint8_t pointer_bytes = 8;
  // The kernel's have only a version, an opcode and, as the task, their group.
  events::Descriptor descriptor;
  std::string_view provider;  // These two are GUIDs.
  std::string_view activity;
  std::string_view event_metadata;  // These two describe a self-describing event.
  std::string_view provider_traits;
  std::string_view payload;
};

// Each ends at a zero, or with the bytes. Both give UTF-8.
std::string take_narrow_text(capture::ByteReader& in);
std::string take_wide_text(capture::ByteReader& in);

bool is_etl(const Input& input);

class LogFile {
 public:
  static Result<LogFile> open(const Input& input);

  // They are in order of time only within a buffer, and last only for the call. Returns how much
  // of the file is damaged, in words, or else empty text.
  Result<std::string> for_each_record(const std::function<void(const Record&)>& visit) const;

  // Nothing if a capture could not hold the time.
  std::optional<int64_t> time_of(uint64_t ticks) const;
  uint64_t events_lost() const { return events_lost_; }
  uint64_t buffers_lost() const { return buffers_lost_; }
  uint64_t cores() const { return cores_; }

 private:
  explicit LogFile(const Input& input) : input_(&input) {}

  bool read_buffer(std::string_view body, uint16_t cpu,
                   const std::function<void(const Record&)>& visit) const;

  const Input* input_;
  uint64_t start_ticks_ = 0;
  uint64_t ticks_a_second_ = 0;
  uint64_t events_lost_ = 0;
  uint64_t buffers_lost_ = 0;
  uint64_t cores_ = 0;
};

}  // namespace framelens::convert::etl
