// The kernel's perf events for a process tree, and the buffers that they write to.
#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/file.h"
#include "record/options.h"

namespace framelens::record {

// One core's buffer. Records stay in place until released, so that stacks are not copied again.
class PerfBuffer {
 public:
  struct Record {
    perf_event_header header;
    int64_t time_ns;
  };

  PerfBuffer(UniqueFd owner, Mapping memory, uint32_t cpu, bool holds_samples);

  int fd() const { return owner_.get(); }
  uint32_t cpu() const { return cpu_; }
  bool holds_samples() const { return holds_samples_; }

  // Fixes how far peek() will go.
  void look();
  std::optional<Record> peek() const;
  // Bytes of the record that peek() shows, from `offset` within it. They are copied to `spare` only
  // if they wrap around the buffer's end.
  std::span<const uint8_t> bytes(size_t offset, size_t size, std::vector<uint8_t>& spare) const;
  uint64_t word(size_t offset) const;
  void prefetch(size_t size) const;
  void release(const Record& record);

 private:
  perf_event_mmap_page* page() const;

  UniqueFd owner_;
  Mapping memory_;
  std::span<const uint8_t> data_;
  uint32_t cpu_;
  bool holds_samples_;
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
};

// Samples hold PERF_SAMPLE_TID, TIME, REGS_USER and STACK_USER. Other records end in TID and TIME.
// The registers are these, in the kernel's order: ax bx cx dx si di bp sp ip r8 to r15.
inline constexpr uint64_t kSampledRegisters = 0xFF01FF;

// Samples have buffers of their own, so that a burst of them cannot push out the records of
// mappings, without which every later stack would be wrong.
class PerfEvents {
 public:
  enum class Start { kAtExec, kNow };

  // Watches the threads and all that they start. The error names the cause and the remedy.
  static Result<PerfEvents> open(std::span<const int> tids, Start start,
                                 const SampleOptions& options);

  std::span<PerfBuffer> buffers() { return buffers_; }
  bool sees_kernel() const { return sees_kernel_; }
  size_t stack_bytes() const { return stack_bytes_; }

  void disable();
  // What the kernel has dropped in all, which it otherwise tells only with the next record. It is 0
  // before Linux 6.0.
  uint64_t total_lost(bool samples) const;

 private:
  Status map_buffers(const std::vector<int>& cpus, bool samples);
  Status open_events(perf_event_attr attributes, std::span<const int> tids, bool samples);

  std::vector<PerfBuffer> buffers_;
  std::vector<UniqueFd> sample_events_;
  std::vector<UniqueFd> other_events_;
  bool sees_kernel_ = false;
  size_t stack_bytes_ = 0;
};

}  // namespace framelens::record
