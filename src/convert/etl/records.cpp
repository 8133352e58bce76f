#include "convert/etl/records.h"

#include "convert/etl/lz77.h"

namespace framelens::convert::etl {
namespace {

constexpr size_t kBufferHeaderBytes = 72;
constexpr size_t kSystemHeaderBytes = 32;
constexpr size_t kEventHeaderBytes = 80;
constexpr size_t kMostBufferBytes = size_t{64} << 20;  // Windows allows 16 MB.

// 0 beyond the end.
uint64_t number_at(std::string_view bytes, size_t offset, size_t size) {
  return capture::ByteReader(bytes.substr(std::min(offset, bytes.size()))).fixed(size);
}

// By a record's third byte. 0 if it is not the kernel's.
size_t kernel_header_bytes(uint64_t type) {
  if (type == 1 || type == 2) return kSystemHeaderBytes;
  if (type == 3 || type == 4) return 24;
  return type == 0x10 || type == 0x11 ? 16 : 0;
}

ThreadId thread_in(std::string_view header) {
  return {static_cast<uint32_t>(number_at(header, 12, 4)),
          static_cast<uint32_t>(number_at(header, 8, 4))};
}

// Returns the time in ticks.
uint64_t parse_kernel_record(std::string_view bytes, Record& record) {
  const uint64_t type = number_at(bytes, 2, 1);
  const size_t header_bytes = kernel_header_bytes(type);
  const bool has_thread = type < 0x10;
  if (bytes.size() < header_bytes) return 0;
  record.kind = Record::Kind::kKernel;
  record.pointer_bytes = type == 1 || type == 3 || type == 0x10 ? 4 : 8;
  record.descriptor = {.version = static_cast<uint8_t>(bytes[0]),
                       .opcode = static_cast<uint8_t>(bytes[6]),
                       .task = static_cast<uint8_t>(bytes[7])};
  if (has_thread) record.thread = thread_in(bytes);
  // Up to seven hardware counters and a PEBS index may come first.
  const uint64_t flags = number_at(bytes, 1, 1);
  const size_t extra_bytes = 8 * ((flags & 7) + (flags >> 7));
  record.payload = bytes.substr(std::min(header_bytes + extra_bytes, bytes.size()));
  return number_at(bytes, has_thread ? 16 : 8, 8);
}

uint64_t parse_event_record(std::string_view bytes, Record& record) {
  constexpr uint64_t kHasExtendedData = 1;
  constexpr uint64_t kTextOnlyOrWppOrClassic = 0x4 | 0x8 | 0x100;
  constexpr uint64_t kEventMetadata = 11;
  constexpr uint64_t kProviderTraits = 12;
  const uint64_t flags = number_at(bytes, 4, 2);
  if (bytes.size() < kEventHeaderBytes || (flags & kTextOnlyOrWppOrClassic) != 0) return 0;
  record.pointer_bytes = bytes[2] == 0x12 ? 4 : 8;
  record.thread = thread_in(bytes);
  record.provider = bytes.substr(24, 16);
  capture::ByteReader in(bytes.substr(40));
  record.descriptor = {
      static_cast<uint16_t>(in.fixed(2)), in.byte(),  in.byte(), in.byte(), in.byte(),
      static_cast<uint16_t>(in.fixed(2)), in.fixed(8)};
  in.take(8);  // CPU time.
  const std::string_view activity = in.take(16);
  if (activity.find_first_not_of('\0') != activity.npos) record.activity = activity;
  for (bool more = (flags & kHasExtendedData) != 0; more && !in.failed();) {
    in.take(2);
    const uint64_t type = in.fixed(2);
    more = (in.fixed(2) & 1) != 0;
    const uint64_t size = in.fixed(2);
    const std::string_view data = in.take((size + 7) / 8 * 8).substr(0, size);
    if (type == kEventMetadata) record.event_metadata = data;
    if (type == kProviderTraits) record.provider_traits = data;
  }
  record.payload = in.rest();
  if (!in.failed()) record.kind = Record::Kind::kEvent;
  return number_at(bytes, 16, 8);
}

}  // namespace

std::string take_narrow_text(capture::ByteReader& in) {
  const std::string_view text = in.take(std::min(in.rest().find('\0'), in.rest().size()));
  if (!in.empty()) in.byte();
  return decode_text(text);
}

std::string take_wide_text(capture::ByteReader& in) {
  const std::string_view start = in.rest();
  size_t size = 0;
  while (in.rest().size() >= 2 && in.fixed(2) != 0) size += 2;
  return utf8_from_utf16(start.substr(0, size));
}

// The first record is the kernel's event 0 of group 0, which describes the session.
bool is_etl(const Input& input) {
  const std::string_view bytes = input.bytes();
  return kernel_header_bytes(number_at(bytes, kBufferHeaderBytes + 2, 1)) == kSystemHeaderBytes &&
         number_at(bytes, kBufferHeaderBytes + 3, 1) == 0xC0 &&
         number_at(bytes, kBufferHeaderBytes + 6, 2) == 0;
}

Result<LogFile> LogFile::open(const Input& input) {
  if (!is_etl(input)) return input.error("it does not start as an ETL file does");
  const std::string_view first = input.bytes().substr(kBufferHeaderBytes);
  Record header;
  LogFile file(input);
  file.start_ticks_ = parse_kernel_record(first, header);
  const std::string_view fields = header.payload;
  const size_t frequency_offset = header.pointer_bytes == 4 ? 248 : 256;
  file.cores_ = number_at(fields, 12, 4);
  file.events_lost_ = number_at(fields, 48, 4);
  file.buffers_lost_ = number_at(fields, frequency_offset + 20, 4);
  constexpr uint64_t kSystemTime = 2;
  constexpr uint64_t kCpuCycles = 3;
  const uint64_t clock = number_at(fields, frequency_offset + 16, 4);
  file.ticks_a_second_ = clock == kSystemTime  ? 10'000'000
                         : clock == kCpuCycles ? number_at(fields, 52, 4) * 1'000'000
                                               : number_at(fields, frequency_offset, 8);
  if (file.ticks_a_second_ == 0 || fields.size() < frequency_offset + 24)
    return input.error(
        "its header gives no clock rate, so it is damaged or cut short: copy it again");
  return file;
}

std::optional<int64_t> LogFile::time_of(uint64_t ticks) const {
  const long double time_ns =
      static_cast<long double>(std::max(ticks, start_ticks_) - start_ticks_) * 1e9L /
      static_cast<long double>(ticks_a_second_);
  if (time_ns > static_cast<long double>(capture::kMaxTimeNs)) return std::nullopt;
  return static_cast<int64_t>(time_ns);
}

bool LogFile::read_buffer(std::string_view body, uint16_t cpu,
                          const std::function<void(const Record&)>& visit) const {
  while (body.size() >= 8 && number_at(body, 0, 4) != UINT32_MAX) {
    const bool is_trace_message = (number_at(body, 3, 1) & 0x40) == 0;
    const uint64_t type = is_trace_message ? 0 : number_at(body, 2, 1);
    const bool is_kernels = kernel_header_bytes(type) != 0;
    const size_t size = number_at(body, is_kernels ? 4 : 0, 2);
    if (size < 8 || size > body.size() || (number_at(body, 3, 1) & 0x80) == 0) return false;
    Record record{.cpu = cpu};
    uint64_t ticks = 0;
    if (is_kernels) ticks = parse_kernel_record(body.substr(0, size), record);
    if (type == 0x12 || type == 0x13) ticks = parse_event_record(body.substr(0, size), record);
    const auto time_ns = time_of(ticks);
    if (!time_ns) return false;
    record.time_ns = *time_ns;
    visit(record);
    body.remove_prefix(std::min((size + 7) / 8 * 8, body.size()));
  }
  return true;
}

Result<std::string> LogFile::for_each_record(
    const std::function<void(const Record&)>& visit) const {
  constexpr uint64_t kWideCpuNumber = 0x20;
  constexpr uint64_t kCompressed = 0x40;
  const std::string_view bytes = input_->bytes();
  uint64_t unpacked = 0;
  int64_t damaged = 0;
  size_t first_damaged = 0;
  std::vector<std::string> faults;
  size_t offset = 0;
  // A file that was made at its full size ends in zeros.
  while (bytes.find_first_not_of('\0', offset) != bytes.npos) {
    const std::string_view rest = bytes.substr(offset);
    const size_t size = number_at(rest, 0, 4);
    const size_t used = number_at(rest, 4, 4);
    if (size < kBufferHeaderBytes || size > kMostBufferBytes || rest.size() < kBufferHeaderBytes) {
      faults.push_back(fmt::format("is damaged from byte {} on", offset));
      break;
    }
    const uint64_t flags = number_at(rest, 0x34, 2);
    const auto cpu =
        static_cast<uint16_t>(number_at(rest, 0x28, (flags & kWideCpuNumber) != 0 ? 2 : 1));
    std::string_view body = rest.substr(kBufferHeaderBytes, size - kBufferHeaderBytes);
    bool is_whole = used >= kBufferHeaderBytes && used <= kMostBufferBytes;
    if (is_whole && (flags & kCompressed) != 0) {
      unpacked += used;
      if (unpacked > most_unpacked_bytes(bytes.size())) {
        return input_->error(fmt::format("it unpacks to more than {}: record a shorter time",
                                         format_bytes(most_unpacked_bytes(bytes.size()))));
      }
      const auto expanded = expand_lz77(body, used - kBufferHeaderBytes);
      is_whole = expanded && read_buffer(*expanded, cpu, visit);
    } else if (is_whole) {
      // The first buffer gains records after its size is first noted.
      body = body.substr(0, std::max(used, number_at(rest, 0x30, 4)) - kBufferHeaderBytes);
      is_whole = read_buffer(body, cpu, visit);
    }
    if (size > rest.size()) {
      faults.push_back(fmt::format("is cut short in the buffer at byte {}", offset));
    } else if (!is_whole && damaged++ == 0) {
      first_damaged = offset;
    }
    offset += size;
  }
  if (damaged > 0) {
    faults.push_back(fmt::format("has {}, the first at byte {}",
                                 count_of(damaged, "damaged buffer"), first_damaged));
  }
  return faults.empty() ? "" : "the file " + join(faults, ", and ");
}

}  // namespace framelens::convert::etl
