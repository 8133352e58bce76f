#include "record/perf_collector.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/uio.h>

#include <queue>

#include "base/clock.h"
#include "base/text.h"
#include "capture/rows.h"

// Offsets into records follow perf_event_open(2), for the sample types of perf_events.h.

namespace framelens::record {
namespace {

// A quiet game fills no buffer, yet its libraries should be opened before they can be deleted.
constexpr int kLongestRestMs = 50;

// The DWARF number of each register in kSampledRegisters (System V x86-64 ABI, figure 3.36).
constexpr std::array<uint8_t, 17> kDwarfNumbers{0, 3, 2,  1,  4,  5,  6,  7, 16,
                                                8, 9, 10, 11, 12, 13, 14, 15};

constexpr size_t kDwarfStackPointer = 7;

uint32_t low(uint64_t word) { return static_cast<uint32_t>(word); }
uint32_t high(uint64_t word) { return static_cast<uint32_t>(word >> 32); }

// The kernel's copy stops at a page that the thread never touched, such as the unused part of a
// large local buffer. Reading such pages maps the shared zero page there, so that later copies get
// past.
void touch_stack(int pid, uint64_t from, uint64_t to) {
  constexpr uint64_t kPageBytes = 4096;
  std::array<iovec, 17> pages{};
  std::array<char, pages.size()> bytes{};
  size_t count = 0;
  for (; from < to && count < pages.size(); from += kPageBytes) {
    pages[count++] = {reinterpret_cast<void*>(from), 1};
  }
  const iovec into{bytes.data(), count};
  process_vm_readv(pid, &into, 1, pages.data(), count, 0);
}

capture::StackEnd stored(binary::StackEnd end) {
  if (end == binary::StackEnd::kComplete) return capture::StackEnd::kComplete;
  return end == binary::StackEnd::kOutOfStack ? capture::StackEnd::kOutOfStack
                                              : capture::StackEnd::kNoUnwindInfo;
}

capture::ThreadState state_after(uint16_t misc) {
  if ((misc & PERF_RECORD_MISC_SWITCH_OUT) == 0) return capture::ThreadState::kRunning;
  return (misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0 ? capture::ThreadState::kPreempted
                                                           : capture::ThreadState::kBlocked;
}

}  // namespace

PerfCollector::PerfCollector(PerfEvents events, const std::vector<int>& running_pids,
                             capture::Writer& writer, SymbolWorker& symbols, Progress& progress,
                             const DetourMap* detours, std::function<void(int)> on_sdk_loaded)
    : events_(std::move(events)),
      batch_(writer),
      symbols_(symbols),
      progress_(progress),
      detours_(detours),
      processes_(batch_, std::move(on_sdk_loaded)),
      stacks_(batch_),
      stop_(eventfd(0, EFD_CLOEXEC)),
      thread_([this, running_pids] { run(running_pids); }) {}

PerfCollector::~PerfCollector() {
  eventfd_write(stop_.get(), 1);
  thread_.join();
}

void PerfCollector::run(const std::vector<int>& running_pids) {
  for (const int pid : running_pids) processes_.adopt(pid, now_ns());
  std::vector<pollfd> waits{{.fd = stop_.get(), .events = POLLIN}};
  for (const PerfBuffer& buffer : events_.buffers()) waits.push_back({buffer.fd(), POLLIN, 0});
  while (waits[0].revents == 0) {
    poll(waits.data(), waits.size(), kLongestRestMs);
    const int64_t time_ns = now_ns();
    read_until(time_ns);
    if (batch_.flush_if_due(time_ns)) {
      request_symbols();
      processes_.check_perf_maps();
      if (std::exchange(mappings_stale_, false)) processes_.reread_mappings(time_ns);
    }
  }
  events_.disable();
  read_until(INT64_MAX);
  for (const bool samples : {true, false}) {
    const uint64_t told = samples ? samples_lost_ : others_lost_;
    add_loss(samples, now_ns(), std::max(events_.total_lost(samples), told) - told);
  }
  batch_.flush();
  request_symbols();
}

// Merges the buffers by time. The limit is read before their heads are, so whatever a record
// depends on, such as the mapping that a sample falls in, is already there to be read first.
void PerfCollector::read_until(int64_t limit_ns) {
  using Next = std::pair<int64_t, PerfBuffer*>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> order;
  const auto enqueue = [&](PerfBuffer& buffer) {
    const auto record = buffer.peek();
    if (record && record->time_ns <= limit_ns) order.emplace(record->time_ns, &buffer);
  };
  for (PerfBuffer& buffer : events_.buffers()) {
    buffer.look();
    enqueue(buffer);
  }
  while (!order.empty()) {
    PerfBuffer& buffer = *order.top().second;
    order.pop();
    const PerfBuffer::Record record = *buffer.peek();
    read_record(buffer, record);
    buffer.release(record);
    batch_.flush_if_large();
    enqueue(buffer);
  }
}

void PerfCollector::read_record(PerfBuffer& buffer, const PerfBuffer::Record& record) {
  const uint64_t first = buffer.word(8);
  const int64_t time_ns = record.time_ns;
  switch (record.header.type) {
    case PERF_RECORD_SAMPLE:
      read_sample(buffer, record);
      break;
    case PERF_RECORD_SWITCH:
      batch_.add(capture::SwitchRow{time_ns, low(first), high(first), buffer.cpu(),
                                    state_after(record.header.misc)});
      break;
    case PERF_RECORD_MMAP2:
      read_mapping(buffer, record);
      break;
    case PERF_RECORD_COMM:
      processes_.on_name(time_ns, low(first), high(first), text_at(buffer, record, 16),
                         (record.header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0);
      break;
    case PERF_RECORD_FORK:
      processes_.on_fork(time_ns, low(first), low(buffer.word(16)), high(first),
                         high(buffer.word(16)));
      break;
    case PERF_RECORD_EXIT:
      processes_.on_exit(time_ns, low(first), low(buffer.word(16)));
      break;
    case PERF_RECORD_LOST:
      add_loss(buffer.holds_samples(), time_ns, buffer.word(16));
      break;
    case PERF_RECORD_THROTTLE:
      if (std::exchange(throttled_, true)) break;
      batch_.add(capture::SourceRow{capture::source::kSamples, capture::SourceState::kPartial,
                                    "the kernel throttled sampling: lower --sample-rate"});
      break;
    default:
      break;
  }
}

void PerfCollector::read_sample(const PerfBuffer& buffer, const PerfBuffer::Record& record) {
  constexpr size_t kAbiAt = 24;
  constexpr size_t kRegistersAt = 32;
  constexpr size_t kStackSizeAt = kRegistersAt + 8 * kDwarfNumbers.size();
  // Another core wrote the stack, and unwinding would wait for its lines one after the other.
  buffer.prefetch(std::min<size_t>(record.header.size, 6144));
  const uint64_t ids = buffer.word(8);
  const uint64_t abi = buffer.word(kAbiAt);

  frames_.clear();
  binary::StackEnd end = binary::StackEnd::kComplete;
  if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
    binary::Registers registers{};
    for (size_t i = 0; i < kDwarfNumbers.size(); ++i) {
      registers.dwarf[kDwarfNumbers[i]] = buffer.word(kRegistersAt + 8 * i);
    }
    const uint64_t room = abi == PERF_SAMPLE_REGS_ABI_64 ? buffer.word(kStackSizeAt) : 0;
    const uint64_t copied = room > 0 ? std::min(room, buffer.word(kStackSizeAt + 8 + room)) : 0;
    const auto detours = detours_ != nullptr ? detours_->of(low(ids)) : nullptr;
    end = unwinder_.unwind(processes_.address_space(low(ids)), registers,
                           buffer.bytes(kStackSizeAt + 8, copied, spare_), frames_, detours.get());
    processes_.name_generated_code(low(ids), frames_);
    const uint64_t stack_pointer = registers.dwarf[kDwarfStackPointer];
    if (end == binary::StackEnd::kOutOfStack && copied < room) {
      touch_stack(static_cast<int>(low(ids)), stack_pointer + copied, stack_pointer + room);
    }
  }
  if ((record.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
    // In the middle of an exec the registers belong to a program that is gone.
    if (!frames_.empty() && frames_[0].module == binary::AddressSpace::kNoModule) {
      frames_.clear();
      end = binary::StackEnd::kComplete;
    }
    frames_.insert(frames_.begin(), {processes_.kernel_module(), 0});
  }
  batch_.add(capture::SampleRow{record.time_ns, low(ids), high(ids), buffer.cpu(),
                                stacks_.id_of(frames_, buffer.cpu()), stored(end)});
  progress_.samples.fetch_add(1, std::memory_order_relaxed);
}

void PerfCollector::read_mapping(const PerfBuffer& buffer, const PerfBuffer::Record& record) {
  FileIdentity identity;
  if ((record.header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
    const size_t size = std::min<size_t>(buffer.word(40) & 0xFF, 20);
    identity.build_id = to_hex(buffer.bytes(44, size, spare_));
  } else {
    identity.inode = buffer.word(48);
  }
  const MemoryMapping mapping{.start = buffer.word(16),
                              .end = buffer.word(16) + buffer.word(24),
                              .file_offset = buffer.word(32),
                              .path = text_at(buffer, record, 72)};
  processes_.on_mapping(record.time_ns, low(buffer.word(8)), mapping, identity);
}

std::string PerfCollector::text_at(const PerfBuffer& buffer, const PerfBuffer::Record& record,
                                   size_t offset) {
  const auto bytes = buffer.bytes(offset, record.header.size - offset, spare_);
  return {bytes.begin(), std::find(bytes.begin(), bytes.end(), 0)};
}

void PerfCollector::add_loss(bool samples, int64_t time_ns, uint64_t count) {
  if (count == 0) return;
  (samples ? samples_lost_ : others_lost_) += count;
  mappings_stale_ = mappings_stale_ || !samples;
  progress_.lost += count;
  batch_.add(capture::LossRow{time_ns,
                              samples ? capture::source::kSamples : capture::source::kSwitches,
                              capture::LossReason::kKernelBufferFull, count});
}

void PerfCollector::request_symbols() {
  std::vector<SymbolWorker::Request> requests;
  for (const capture::LocationRow& location : stacks_.take_new_locations()) {
    requests.push_back({location.id, location.address, processes_.module(location.module)});
  }
  symbols_.request(std::move(requests));
}

}  // namespace framelens::record
