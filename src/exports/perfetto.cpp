// Perfetto's TrackEvent packets. The numbers are those of perfetto_trace.proto.
#include <protozero/pbf_writer.hpp>

#include <set>

#include "base/text.h"
#include "exports/trace.h"
#include "exports/writers.h"

namespace framelens::exports {
namespace {

using protozero::pbf_writer;

namespace packet_field {
enum : uint8_t {
  kTimestamp = 8,
  kSequenceId = 10,
  kTrackEvent = 11,
  kInternedData = 12,
  kSequenceFlags = 13,
  kTrackDescriptor = 60
};
}
namespace track_field {
enum : uint8_t { kUuid = 1, kName = 2, kProcess = 3, kThread = 4, kParentUuid = 5, kCounter = 8 };
}
namespace event_field {
enum : uint8_t { kAnnotation = 4, kType = 9, kNameIid = 10, kTrackUuid = 11, kDoubleValue = 44 };
}
enum EventType : uint8_t { kSliceBegin = 1, kSliceEnd = 2, kInstant = 3, kCounterValue = 4 };

constexpr uint32_t kTracePacket = 1;
constexpr uint32_t kStateCleared = 1;
constexpr uint32_t kNeedsState = 2;
constexpr uint32_t kPidField = 1;
constexpr uint32_t kTidField = 2;
constexpr uint32_t kThreadNameField = 5;
constexpr uint32_t kProcessNameField = 6;
constexpr uint32_t kEventNamesField = 2;
constexpr uint32_t kAnnotationTextField = 6;
constexpr uint32_t kAnnotationNameField = 10;

class PerfettoSink final : public TraceSink {
 public:
  PerfettoSink(const model::Capture& capture, Output& output) : capture_(capture), output_(output) {
    add_packet(
        [](pbf_writer& packet) { packet.add_uint32(packet_field::kSequenceFlags, kStateCleared); });
  }

  void track(const TraceTrack& track) override {
    if (std::exchange(group_, &track.group) != &track.group) describe_group(track);
    if (track.is_threads_own) return uuids_.push_back(group_uuid_);
    uuids_.push_back(describe([&](pbf_writer& descriptor) {
      descriptor.add_string(track_field::kName, valid_utf8(track.name));
      descriptor.add_uint64(track_field::kParentUuid, group_uuid_);
      if (track.is_counter) descriptor.add_message(track_field::kCounter, "", 0);
    }));
  }

  void begin(uint64_t track, const model::Span& span, const timeline::Label& label,
             const timeline::Details& details) override {
    add_named(track, span.time.start_ns, kSliceBegin, label, details);
  }
  void end(uint64_t track, int64_t time_ns) override {
    add_packet([&](pbf_writer& packet) { open_event(packet, track, time_ns, kSliceEnd); });
  }
  void instant(uint64_t track, int64_t time_ns, const timeline::Label& label,
               const timeline::Details& details) override {
    add_named(track, time_ns, kInstant, label, details);
  }
  void value(uint64_t track, int64_t time_ns, double value) override {
    add_packet([&](pbf_writer& packet) {
      open_event(packet, track, time_ns, kCounterValue)
          .add_double(event_field::kDoubleValue, value);
    });
  }

 private:
  template <typename Fill>
  void add_packet(const Fill& fill) {
    bytes_.clear();
    {
      pbf_writer trace(bytes_);
      pbf_writer packet(trace, kTracePacket);
      packet.add_uint32(packet_field::kSequenceId, 1);
      fill(packet);
    }
    output_.add(bytes_);
  }

  // Returns the new track's uuid.
  template <typename Fill>
  uint64_t describe(const Fill& fill) {
    add_packet([&](pbf_writer& packet) {
      pbf_writer descriptor(packet, packet_field::kTrackDescriptor);
      descriptor.add_uint64(track_field::kUuid, ++last_uuid_);
      fill(descriptor);
    });
    return last_uuid_;
  }

  void describe_group(const TraceTrack& track) {
    const model::Thread* thread = track.thread;
    const auto process = capture_.processes.find(thread != nullptr ? thread->pid : 0);
    if (process != capture_.processes.end() && described_pids_.insert(process->first).second) {
      describe([&](pbf_writer& descriptor) {
        pbf_writer fields(descriptor, track_field::kProcess);
        fields.add_int32(kPidField, static_cast<int32_t>(process->first));
        fields.add_string(kProcessNameField, valid_utf8(process->second.name));
      });
    }
    group_uuid_ = describe([&](pbf_writer& descriptor) {
      if (thread == nullptr)
        return descriptor.add_string(track_field::kName, valid_utf8(track.group.name));
      pbf_writer fields(descriptor, track_field::kThread);
      fields.add_int32(kPidField, static_cast<int32_t>(thread->pid));
      fields.add_int32(kTidField, static_cast<int32_t>(thread->tid));
      fields.add_string(kThreadNameField, valid_utf8(track.group.name));
    });
  }

  pbf_writer open_event(pbf_writer& packet, uint64_t track, int64_t time_ns, EventType type) {
    packet.add_uint64(packet_field::kTimestamp, std::max<int64_t>(time_ns, 0));
    pbf_writer event(packet, packet_field::kTrackEvent);
    event.add_enum(event_field::kType, type);
    event.add_uint64(event_field::kTrackUuid, uuids_[track - 1]);
    return event;
  }

  void add_named(uint64_t track, int64_t time_ns, EventType type, const timeline::Label& label,
                 const timeline::Details& details) {
    add_packet([&](pbf_writer& packet) {
      packet.add_uint32(packet_field::kSequenceFlags, kNeedsState);
      const auto [name, is_new] = name_ids_.try_emplace(&label, name_ids_.size() + 1);
      if (is_new) {
        pbf_writer interned(packet, packet_field::kInternedData);
        pbf_writer entry(interned, kEventNamesField);
        entry.add_uint64(1, name->second);
        entry.add_string(2, valid_utf8(label.text));
      }
      pbf_writer event = open_event(packet, track, time_ns, type);
      event.add_uint64(event_field::kNameIid, name->second);
      for (const auto& [key, text] : details.facts) {
        pbf_writer annotation(event, event_field::kAnnotation);
        annotation.add_string(kAnnotationNameField, valid_utf8(key));
        annotation.add_string(kAnnotationTextField, valid_utf8(text));
      }
    });
  }

  const model::Capture& capture_;
  Output& output_;
  std::string bytes_;
  const timeline::Group* group_ = nullptr;
  uint64_t group_uuid_ = 0;
  uint64_t last_uuid_ = 0;
  std::vector<uint64_t> uuids_;  // By track.
  std::set<uint32_t> described_pids_;
  std::unordered_map<const timeline::Label*, uint64_t> name_ids_;
};

}  // namespace

Result<std::string> write_perfetto(const Job& job, Output& output) {
  PerfettoSink sink(job.query.capture, output);
  return walk_trace(job.query, sink);
}

}  // namespace framelens::exports
