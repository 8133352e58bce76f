#include "record/perf_events.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"

namespace framelens::record {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kLargestSampleBuffer = size_t{4} << 20;
constexpr size_t kSmallestSampleBuffer = size_t{64} << 10;
constexpr size_t kLargestTotal = size_t{64} << 20;
// A record's size has 16 bits. The kernel copies only what the stack really holds.
constexpr size_t kLargestStackCopy = 65'000;

UniqueFd open_event(perf_event_attr& attributes, int tid, int cpu) {
  return UniqueFd(static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

perf_event_attr common_attributes() {
  perf_event_attr attributes{};
  attributes.size = sizeof(attributes);
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_DUMMY;
  attributes.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  attributes.sample_id_all = 1;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  attributes.disabled = 1;
  return attributes;
}

// Whether the kernel accepts these attributes for our own process.
bool accepts(perf_event_attr attributes) {
  return static_cast<bool>(open_event(attributes, 0, -1));
}

std::vector<int> online_cpus() {
  std::vector<int> cpus;
  const std::string list = first_line_of("/sys/devices/system/cpu/online");
  for (const std::string_view range : split(list, ',')) {
    const auto ends = split(range, '-');
    if (ends.empty()) continue;
    const int last = parse_number<int>(ends.back()).value_or(-1);
    for (int cpu = parse_number<int>(ends.front()).value_or(0); cpu <= last; ++cpu) {
      cpus.push_back(cpu);
    }
  }
  if (list.empty()) {
    for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

Error refusal(int number) {
  const std::string paranoia = first_line_of("/proc/sys/kernel/perf_event_paranoid");
  const std::string cause = fmt::format("the kernel refuses perf events ({})", errno_text(number));
  if (number == EMFILE) return fail("{}: raise the limit on open files (ulimit -n)", cause);
  if (paranoia.empty()) return fail("{}: it needs to be built with CONFIG_PERF_EVENTS", cause);
  if (parse_number<int>(paranoia).value_or(0) > 2 && geteuid() != 0) {
    return fail("{} at perf_event_paranoid={}: run 'sudo sysctl kernel.perf_event_paranoid=2'",
                cause, paranoia);
  }
  return fail(
      "{} although kernel.perf_event_paranoid={} allows them: a container or seccomp filter blocks "
      "perf_event_open (Docker needs --cap-add PERFMON), or the process is not yours",
      cause, paranoia);
}

}  // namespace

PerfBuffer::PerfBuffer(UniqueFd owner, Mapping memory, uint32_t cpu, bool holds_samples)
    : owner_(std::move(owner)),
      memory_(std::move(memory)),
      data_(memory_.bytes().subspan(kPageBytes)),
      cpu_(cpu),
      holds_samples_(holds_samples) {}

perf_event_mmap_page* PerfBuffer::page() const {
  return reinterpret_cast<perf_event_mmap_page*>(memory_.data());
}

void PerfBuffer::look() { head_ = __atomic_load_n(&page()->data_head, __ATOMIC_ACQUIRE); }

// Records are aligned to 8 bytes, so a word never wraps.
uint64_t PerfBuffer::word(size_t offset) const {
  uint64_t value = 0;
  std::memcpy(&value, data_.data() + ((tail_ + offset) & (data_.size() - 1)), sizeof(value));
  return value;
}

void PerfBuffer::prefetch(size_t size) const {
  for (size_t offset = 0; offset < size; offset += 64) {
    __builtin_prefetch(data_.data() + ((tail_ + offset) & (data_.size() - 1)));
  }
}

std::optional<PerfBuffer::Record> PerfBuffer::peek() const {
  if (tail_ >= head_) return std::nullopt;
  const auto header = std::bit_cast<perf_event_header>(word(0));
  const size_t time_at = header.type == PERF_RECORD_SAMPLE ? 16 : header.size - 8;
  return Record{header, static_cast<int64_t>(word(time_at))};
}

std::span<const uint8_t> PerfBuffer::bytes(size_t offset, size_t size,
                                           std::vector<uint8_t>& spare) const {
  const auto first = data_.subspan((tail_ + offset) & (data_.size() - 1));
  if (size <= first.size()) return first.first(size);
  const auto second = data_.first(size - first.size());
  spare.assign(first.begin(), first.end());
  spare.insert(spare.end(), second.begin(), second.end());
  return spare;
}

void PerfBuffer::release(const Record& record) {
  tail_ += record.header.size;
  __atomic_store_n(&page()->data_tail, tail_, __ATOMIC_RELEASE);
}

// Inherited events can only be mapped per core. Each buffer belongs to an idle event on ourselves,
// so that it outlives whichever of the game's threads ends first.
Status PerfEvents::map_buffers(const std::vector<int>& cpus, bool samples) {
  size_t bytes = std::clamp(std::bit_floor(kLargestTotal / cpus.size()), kSmallestSampleBuffer,
                            kLargestSampleBuffer);
  // Locked memory is limited per user, so the buffers shrink until all of them fit.
  for (; bytes >= kSmallestSampleBuffer; bytes /= 2) {
    buffers_.clear();
    const auto add = [&](int cpu, size_t size, bool holds_samples) -> Result<bool> {
      perf_event_attr attributes = common_attributes();
      attributes.watermark = 1;
      attributes.wakeup_watermark = static_cast<uint32_t>(size / 2);
      UniqueFd owner = open_event(attributes, 0, cpu);
      if (!owner) return refusal(errno);
      auto memory = Mapping::map(owner.get(), kPageBytes + size, Mapping::Access::kSharedWrite);
      if (memory) buffers_.emplace_back(std::move(owner), std::move(*memory), cpu, holds_samples);
      return static_cast<bool>(memory);
    };
    Result<bool> fits = true;
    for (size_t i = 0; i < cpus.size() && fits && *fits; ++i) {
      fits = add(cpus[i], bytes / 4, false);
      if (samples && fits && *fits) fits = add(cpus[i], bytes, true);
    }
    if (!fits) return fits.error();
    stack_bytes_ = std::clamp<size_t>(bytes / 16, 8192, kLargestStackCopy);
    if (*fits) return {};
  }
  return fail(
      "there is no locked memory left for perf events: stop other profilers, or raise 'ulimit -l' "
      "or kernel.perf_event_mlock_kb");
}

Status PerfEvents::open_events(perf_event_attr attributes, std::span<const int> tids,
                               bool samples) {
  std::vector<UniqueFd>& events = samples ? sample_events_ : other_events_;
  for (const int tid : tids) {
    for (const PerfBuffer& buffer : buffers_) {
      if (buffer.holds_samples() != samples) continue;
      UniqueFd event = open_event(attributes, tid, static_cast<int>(buffer.cpu()));
      if (!event && errno == ESRCH) break;
      if (!event || ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, buffer.fd()) != 0) {
        return refusal(errno);
      }
      if (attributes.enable_on_exec == 0) ioctl(event.get(), PERF_EVENT_IOC_ENABLE, 0);
      events.push_back(std::move(event));
    }
  }
  return {};
}

Result<PerfEvents> PerfEvents::open(std::span<const int> tids, Start start,
                                    const SampleOptions& options) {
  PerfEvents events;
  if (const Status status = events.map_buffers(online_cpus(), options.samples); !status) {
    return status.error();
  }
  perf_event_attr common = common_attributes();
  common.inherit = 1;
  common.enable_on_exec = start == Start::kAtExec ? 1 : 0;
  common.read_format = PERF_FORMAT_LOST;  // Linux 6.0.
  if (!accepts(common)) common.read_format = 0;

  perf_event_attr other = common;
  other.mmap = other.mmap2 = other.comm = other.comm_exec = other.task = 1;
  other.context_switch = options.switches ? 1 : 0;
  other.build_id = 1;  // Linux 5.12.
  if (!accepts(other)) other.build_id = 0;
  if (const Status status = events.open_events(other, tids, false); !status) return status.error();
  if (!options.samples) return events;

  // The CPU clock needs no hardware counters, which virtual machines often lack.
  perf_event_attr sampling = common;
  sampling.config = PERF_COUNT_SW_CPU_CLOCK;
  sampling.sample_period = kSecond / options.rate_hz;
  sampling.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  sampling.sample_regs_user = kSampledRegisters;
  sampling.sample_stack_user = static_cast<uint32_t>(events.stack_bytes_);
  sampling.exclude_kernel = 0;
  events.sees_kernel_ = accepts(sampling);
  sampling.exclude_kernel = events.sees_kernel_ ? 0 : 1;
  if (const Status status = events.open_events(sampling, tids, true); !status)
    return status.error();
  return events;
}

void PerfEvents::disable() {
  for (const auto* events : {&sample_events_, &other_events_}) {
    for (const UniqueFd& event : *events) ioctl(event.get(), PERF_EVENT_IOC_DISABLE, 0);
  }
}

uint64_t PerfEvents::total_lost(bool samples) const {
  uint64_t total = 0;
  for (const UniqueFd& event : samples ? sample_events_ : other_events_) {
    std::array<uint64_t, 2> count_and_lost{};
    if (read(event.get(), count_and_lost.data(), sizeof(count_and_lost)) > 0) {
      total += count_and_lost[1];
    }
  }
  return total;
}

}  // namespace framelens::record
