// The layouts are those of the NT Kernel Logger's MOF classes, from Windows Vista on.
#include "convert/etl/kernel.h"

namespace framelens::convert::etl {
namespace {

enum Group : uint8_t {
  kSessionGroup = 0,
  kProcessGroup = 3,
  kThreadGroup = 5,
  kPerfInfoGroup = 0x0F,
  kImageGroup = 0x14,
  kStackGroup = 0x18,
};

enum Opcode : uint8_t {
  kStarted = 1,
  kEnded = 2,
  kAliveAtStart = 3,
  kAliveAtEnd = 4,
  kImageLoaded = 10,
  kWholeStack = 32,
  kStackKeyDropped = 35,
  kStackKeyAtEnd = 36,
  kContextSwitch = 36,
  kKernelStackKey = 37,
  kUserStackKey = 38,
  kSampled = 46,
  kThreadNamed = 72,
  kSamplingStarted = 73,
};

constexpr uint32_t kSystemPid = 4;

uint32_t take_id(capture::ByteReader& in) { return static_cast<uint32_t>(in.fixed(4)); }

// What held at that time, or else what was first known. The history must not be empty.
template <typename Value>
const Value& value_at(const std::map<int64_t, Value>& history, int64_t time_ns) {
  const auto later = history.upper_bound(time_ns);
  return (later == history.begin() ? later : std::prev(later))->second;
}

void skip_user_sid(capture::ByteReader& in, size_t pointer_bytes) {
  if (in.fixed(4) == 0) return;
  in.take(2 * pointer_bytes - 4 + 1);
  in.take(6 + 4 * size_t{in.byte()});
}

}  // namespace

bool Kernel::take(const Record& record) {
  capture::ByteReader in(record.payload);
  const uint8_t opcode = record.descriptor.opcode;
  const bool is_of_life = opcode >= kStarted && opcode <= kAliveAtEnd;
  pointer_bytes_ = record.pointer_bytes;
  switch (record.descriptor.task) {
    case kSessionGroup:
      return true;
    case kProcessGroup:
      return opcode == kImageLoaded ? take_image(record, in)
                                    : is_of_life && take_process(record, in);
    case kThreadGroup:
      if (opcode == kContextSwitch) return take_switch(record, in);
      return (is_of_life || opcode == kThreadNamed) && take_thread(record, in);
    case kImageGroup:
      return (is_of_life || opcode == kImageLoaded) && take_image(record, in);
    case kPerfInfoGroup:
      return take_sample(record, in);
    case kStackGroup:
      return take_stack(record, in);
    default:
      return false;
  }
}

bool Kernel::take_process(const Record& record, capture::ByteReader& in) {
  const auto [version, opcode] = std::pair(record.descriptor.version, record.descriptor.opcode);
  in.take(pointer_bytes_);
  const uint32_t pid = take_id(in);
  const uint32_t parent = take_id(in);
  in.take(8 + (version >= 3 ? pointer_bytes_ : 0) + (version >= 4 ? 4 : 0));
  skip_user_sid(in, pointer_bytes_);
  if (in.failed() || version < 2) return false;
  using enum capture::ProcessEvent;
  const std::string name = take_narrow_text(in);
  const auto event = opcode == kStarted ? kExec : opcode == kEnded ? kExit : kSeen;
  if (pid != 0) builder_.add(capture::ProcessRow{record.time_ns, pid, event, parent, name});
  return true;
}

bool Kernel::take_thread(const Record& record, capture::ByteReader& in) {
  const uint8_t opcode = record.descriptor.opcode;
  const ThreadId thread{take_id(in), take_id(in)};
  if (in.failed()) return false;
  if (thread.tid == 0) return true;
  // Windows 10 has added the name at the end.
  if (opcode != kThreadNamed) in.take(7 * pointer_bytes_ + 8);
  const int64_t alive_ns = opcode == kAliveAtStart ? 0 : record.time_ns;
  if (!in.failed()) builder_.name_thread(thread, take_wide_text(in), alive_ns);
  processes_[thread.tid][alive_ns] = thread.pid;
  if (opcode == kStarted || opcode == kEnded) {
    using enum capture::ThreadEvent;
    builder_.add(capture::ThreadRow{record.time_ns, thread.pid, thread.tid,
                                    opcode == kStarted ? kStart : kExit});
  }
  return true;
}

bool Kernel::take_image(const Record& record, capture::ByteReader& in) {
  const uint64_t start = in.fixed(pointer_bytes_);
  const uint64_t size = in.fixed(pointer_bytes_);
  const uint32_t pid = take_id(in);
  in.take(12 + pointer_bytes_ + 16);
  if (in.failed() || record.descriptor.version < 2) return false;
  std::string path = take_wide_text(in);
  std::ranges::replace(path, '\\', '/');
  const uint32_t module = builder_.module(path);
  const bool is_load = record.descriptor.opcode == kImageLoaded;
  std::map<int64_t, Image>& history = images_[{is_kernels(start) ? 0 : pid, start}];
  history.try_emplace(is_load ? record.time_ns : 0, Image{size, module});
  if (is_load && pid != 0)
    builder_.add(capture::MappingRow{record.time_ns, pid, module, start, size});
  return true;
}

bool Kernel::take_switch(const Record& record, capture::ByteReader& in) {
  constexpr std::array<uint8_t, 3> kReadyStates{1, 3, 7};  // Ready, standby, deferred ready.
  const uint32_t next = take_id(in);
  const uint32_t previous = take_id(in);
  in.take(6);
  const bool is_ready = std::ranges::count(kReadyStates, in.byte()) > 0;
  if (in.failed()) return false;
  using enum capture::ThreadState;
  switches_.push_back({record.time_ns, previous, record.cpu, is_ready ? kPreempted : kBlocked});
  switches_.push_back({record.time_ns, next, record.cpu, kRunning});
  return true;
}

bool Kernel::take_sample(const Record& record, capture::ByteReader& in) {
  if (record.descriptor.opcode == kSamplingStarted) {
    const bool is_timer = in.fixed(4) == 0;
    const std::string interval_ns = std::to_string(in.fixed(4) * 100);
    if (is_timer) builder_.add(capture::InfoRow{capture::info::kSampleIntervalNs, interval_ns});
    return !in.failed();
  }
  const uint64_t address = in.fixed(pointer_bytes_);
  const uint32_t tid = take_id(in);
  if (record.descriptor.opcode != kSampled || in.failed()) return false;
  samples_.push_back({record.time_ns, tid, record.cpu, address});
  return true;
}

bool Kernel::take_stack(const Record& record, capture::ByteReader& in) {
  const auto take_addresses = [&] {
    Addresses addresses(in.rest().size() / pointer_bytes_);
    for (uint64_t& address : addresses) address = in.fixed(pointer_bytes_);
    return addresses;
  };
  const uint8_t opcode = record.descriptor.opcode;
  if (opcode == kStackKeyDropped || opcode == kStackKeyAtEnd) {
    const uint64_t key = in.fixed(pointer_bytes_);
    keyed_stacks_[key][record.time_ns] = take_addresses();
    return !in.failed();
  }
  if (opcode != kWholeStack && opcode != kKernelStackKey && opcode != kUserStackKey) return false;
  const auto time_ns = file_.time_of(in.fixed(8));
  in.take(4);
  const uint32_t tid = take_id(in);
  StackPart part{.logged_ns = record.time_ns};
  if (opcode != kWholeStack) part.key = in.fixed(pointer_bytes_);
  part.addresses = take_addresses();
  if (!time_ns || in.failed()) return false;
  stacks_[{*time_ns, tid}].push_back(std::move(part));
  return true;
}

uint32_t Kernel::process_of(uint32_t tid, int64_t time_ns) const {
  const auto history = processes_.find(tid);
  return history != processes_.end() ? value_at(history->second, time_ns) : tid;
}

uint32_t Kernel::location_of(uint32_t pid, int64_t time_ns, uint64_t address) {
  const uint32_t owner = is_kernels(address) ? 0 : pid;
  const auto below = std::make_reverse_iterator(images_.upper_bound({owner, address}));
  if (below != images_.rend() && below->first.first == owner) {
    const Image& image = value_at(below->second, time_ns);
    const uint64_t offset = address - below->first.second;
    if (offset < image.size) return builder_.location(image.module, offset);
  }
  const std::string_view module =
      is_kernels(address) ? capture::kKernelModule : capture::kJitModule;
  return builder_.location(builder_.module(module), address);
}

Kernel::Addresses Kernel::stack_of(const Sample& sample) const {
  const auto parts = stacks_.find({sample.time_ns, sample.tid});
  if (parts == stacks_.end()) return {};
  Addresses all;
  for (const StackPart& part : parts->second) {
    const Addresses* addresses = &part.addresses;
    // A key's stack is logged when it leaves the kernel's cache.
    if (const auto history = part.key ? keyed_stacks_.find(*part.key) : keyed_stacks_.end();
        history != keyed_stacks_.end()) {
      const auto next = history->second.lower_bound(part.logged_ns);
      if (next != history->second.end()) addresses = &next->second;
    }
    if (addresses->empty()) continue;
    const bool goes_first = is_kernels(addresses->front()) && !all.empty() && !is_kernels(all[0]);
    all.insert(goes_first ? all.begin() : all.end(), addresses->begin(), addresses->end());
  }
  return all;
}

// Thread 0 stands for an idle core.
void Kernel::write() {
  std::ranges::stable_sort(switches_, {}, &Switch::time_ns);
  for (const auto& [time_ns, tid, cpu, state] : switches_) {
    if (tid != 0)
      builder_.add(capture::SwitchRow{time_ns, process_of(tid, time_ns), tid, cpu, state});
  }
  int64_t idle = 0;
  for (const Sample& sample : samples_) {
    idle += sample.tid == 0 ? 1 : 0;
    if (sample.tid == 0) continue;
    const uint32_t pid = process_of(sample.tid, sample.time_ns);
    Addresses addresses = stack_of(sample);
    const bool is_whole =
        !addresses.empty() && (pid == kSystemPid || !is_kernels(addresses.back()));
    if (addresses.empty() || addresses[0] != sample.address)
      addresses.insert(addresses.begin(), sample.address);
    uint32_t stack = 0;
    for (size_t i = addresses.size(); i-- > 0;) {
      const uint64_t address = addresses[i] - (i > 0 ? 1 : 0);
      stack = builder_.stack(stack, location_of(pid, sample.time_ns, address));
    }
    builder_.add_sample(
        {sample.time_ns, pid, sample.tid, sample.cpu, stack,
         is_whole ? capture::StackEnd::kComplete : capture::StackEnd::kNoUnwindInfo});
  }
  if (idle > 0) {
    builder_.remark(capture::source::kSamples,
                    fmt::format("left out {} of idle cores", count_of(idle, "sample")));
  }
}

}  // namespace framelens::convert::etl
