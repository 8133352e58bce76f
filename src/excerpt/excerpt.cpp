#include "excerpt/excerpt.h"

#include "base/clock.h"
#include "base/text.h"

namespace framelens::excerpt {
namespace {

using capture::ChunkType;
namespace source = capture::source;

std::string_view source_of(ChunkType type) {
  static const std::map<ChunkType, std::string_view> sources{
      {ChunkType::kFrame, source::kFrames},     {ChunkType::kMark, source::kMarks},
      {ChunkType::kCounter, source::kCounters}, {ChunkType::kSample, source::kSamples},
      {ChunkType::kSwitch, source::kSwitches},  {ChunkType::kGpuSpan, source::kGpu},
      {ChunkType::kEvent, source::kEvents},     {ChunkType::kShaderCount, source::kShaders},
      {ChunkType::kWaveHit, source::kWaves},    {ChunkType::kWait, source::kWaits},
      {ChunkType::kFault, source::kFaults},     {ChunkType::kFileIo, source::kFileIo},
      {ChunkType::kWakeup, source::kWakeups},   {ChunkType::kSwitchStack, source::kSwitchStacks}};
  const auto found = sources.find(type);
  return found != sources.end() ? found->second : std::string_view();
}

template <typename Row>
std::string_view source_of(const Row& row) {
  if constexpr (std::is_same_v<Row, capture::InterruptRow>) {
    return row.kind == capture::InterruptKind::kSoftirq ? source::kSoftirqs : source::kInterrupts;
  }
  return source_of(Row::kTable.type);
}

template <typename Row>
void count_in(Census& census, std::span<const std::string_view> columns, int64_t before_ns) {
  capture::read_rows<Row>(columns, [&](const Row& row) {
    if (row.time_ns < before_ns) census.add(row);
  });
}

}  // namespace

Excerpt::Excerpt(Period period, UniqueFd file)
    : period_(period),
      file_(std::move(file)),
      batch_([this](std::string chunk) {
        diverted_ != nullptr ? diverted_->push_back(std::move(chunk)) : file_.append(chunk);
      }),
      spans_(period_, batch_.spans()),
      calls_(period_, batch_.call_spans()) {}

Excerpt::Excerpt(Excerpt& source, Period period, UniqueFd file) : Excerpt(period, std::move(file)) {
  keeps_late_rows_ = period.from_ns == source.period_.from_ns;
  seconds_later_ = period.from_ns / kSecond - source.period_.from_ns / kSecond;
  source.file_.survey();
  take_census(source.file_);
  copy_definitions(source.file_);
  census_.write_names(period_.from_ns, batch_);
  copy_records(source.file_);
  if (const uint64_t carried = census_.write_states(period_.from_ns, batch_)) {
    dropped_[source::kSwitches] -= carried;
  }
  spans_.reopen_quiet_tracks();
  calls_.reopen_quiet_tracks();
  batch_.flush();
  census_ = {};
  is_following_ = true;
}

void Excerpt::take_census(ChunkFile& source) {
  for (const ChunkFile::Entry& entry : source.entries()) {
    if (!is_for_census(entry.type) || entry.extent->first_ns >= period_.from_ns) continue;
    decode(source.read(entry), [&](const capture::Chunk& chunk) {
      const auto count = chunk.type == ChunkType::kProcess  ? count_in<capture::ProcessRow>
                         : chunk.type == ChunkType::kThread ? count_in<capture::ThreadRow>
                                                            : count_in<capture::MappingRow>;
      count(census_, chunk.columns, period_.from_ns);
    });
  }
}

// Many small chunks become a few large ones, which take far less room.
void Excerpt::copy_definitions(ChunkFile& source) {
  for (const ChunkFile::Entry& entry : source.entries()) {
    if (!entry.extent->is_timed()) trim(source.read(entry));
  }
  batch_.add(capture::InfoRow{capture::info::kStartNs, std::to_string(period_.from_ns)});
}

void Excerpt::copy_records(ChunkFile& source) {
  for (const ChunkFile::Entry& entry : source.entries()) {
    const Extent& extent = *entry.extent;
    if (!extent.is_timed() || extent.first_ns >= period_.to_ns) continue;
    if (lies_within(entry.type, extent)) {
      batch_.flush();
      file_.append(source.read(entry), extent);
    } else {
      trim(source.read(entry));
    }
  }
}

bool Excerpt::lies_within(ChunkType type, const Extent& extent) const {
  return extent.is_timed() && extent.anchor_ns > period_.from_ns &&
         extent.last_ns < period_.to_ns && type != ChunkType::kTrackEnd;
}

template <typename Row>
void Excerpt::take(const Row& row) {
  constexpr ChunkType kType = Row::kTable.type;
  if constexpr (kType == ChunkType::kSiteTotal) {
    return;  // Of the whole recording.
  } else if constexpr (kType == ChunkType::kInfo) {
    if (row.key == capture::info::kStartNs) return;
    if (const auto seconds = parse_number<int64_t>(row.value);
        seconds && row.key == capture::info::kUnixTime) {
      return batch_.add(capture::InfoRow{row.key, std::to_string(*seconds + seconds_later_)});
    }
  } else if constexpr (kType == ChunkType::kSource) {
    if (row.detail.starts_with(kDroppedRemark)) return;
  } else if constexpr (kType == ChunkType::kTrack) {
    if (census_.has_ended(row.pid, row.tid)) return;
    spans_.keep_track(row.id);
  } else if constexpr (kType == ChunkType::kCallTrack) {
    calls_.keep_track(row.id);
  } else if constexpr (kType == ChunkType::kTrackEnd) {
    if (spans_.end_track(row.track, row.time_ns)) {
      batch_.add(capture::TrackEndRow{std::max(row.time_ns, period_.from_ns), row.track});
    }
    return;
  } else if constexpr (Timed<Row>) {
    const int64_t time_ns = time_of(row);
    if (time_ns >= period_.to_ns) return;
    if (time_ns < period_.from_ns && !(is_for_census(kType) ? is_following_ : keeps_late_rows_)) {
      if constexpr (kType == ChunkType::kSwitch) {
        if (!is_following_) census_.add(row);
      }
      ++dropped_[source_of(row)];
      return;
    }
  }
  batch_.add(row);
}

void Excerpt::trim(std::string_view chunk) {
  decode(chunk, [this](const capture::Chunk& decoded) {
    if (decoded.type == ChunkType::kSpans || decoded.type == ChunkType::kCallSpans) {
      SpanTrimmer& trimmer = decoded.type == ChunkType::kSpans ? spans_ : calls_;
      capture::read_spans(decoded.columns, trimmer);
      trimmer.end_run();
    }
    capture::read_any_rows(decoded.type, decoded.columns, [this](const auto& row) { take(row); });
  });
  batch_.flush_if_large();
}

std::vector<std::string> Excerpt::follow(std::string_view chunk, const Extent& extent,
                                         bool keeps_late_rows) {
  if (!is_following_ || lies_within(type_of(chunk), extent)) return {std::string(chunk)};
  std::vector<std::string> chunks;
  diverted_ = &chunks;
  keeps_late_rows_ = keeps_late_rows;
  trim(chunk);
  // The file must hold all of a track's state, since the next excerpt is made from it alone.
  if (extent.first_ns < period_.from_ns) {
    spans_.reopen_quiet_tracks();
    calls_.reopen_quiet_tracks();
  }
  batch_.flush();
  diverted_ = nullptr;
  return chunks;
}

Counts Excerpt::dropped() const {
  Counts counts = dropped_;
  counts[source::kZones] = spans_.dropped();
  counts[source::kFunctions] = calls_.dropped();
  std::erase_if(counts, [](const auto& each) { return each.first.empty() || each.second == 0; });
  return counts;
}

}  // namespace framelens::excerpt
