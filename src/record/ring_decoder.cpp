#include "record/ring_decoder.h"

#include <array>

#include "base/process.h"

namespace framelens::record {
namespace {

// Zones are taken in slices, which bounds how much deeper one call can nest.
constexpr size_t kSliceWords = 512;

uint64_t read_once(const uint64_t& word) { return static_cast<const volatile uint64_t&>(word); }

}  // namespace

// The recorder's hot loop. `sites` maps codes to site ids; it stops at a code that is not there.
size_t RingDecoder::known_zones(std::span<const uint64_t> words, std::span<const uint32_t> sites) {
  if (track_.id == 0) start_track();
  if (open_.size() < track_.depth + words.size() + 2) open_.resize(track_.depth + words.size() + 2);
  const TickScale scale = context_.scale;
  SiteCatalog::Total* totals = context_.sites.totals();
  OpenZone* innermost = open_.data() + track_.depth;
  capture::SpanEncoder::Run run(context_.batch.spans(), track_, words.size());

  size_t count = 0;
  for (; count < words.size(); ++count) {
    const uint64_t word = read_once(words[count]);
    const uint32_t code = wire::code_of(word);
    if (code >= sites.size()) [[unlikely]] {
      break;
    }
    const uint32_t site = sites[code];
    if (site == Client::kUnseenSite) [[unlikely]] {
      break;
    }
    const int64_t before_ns = run.last_ns();
    if (!run.add(site, scale.time_ns(word))) [[unlikely]] {
      ++context_.unmatched_ends;
      continue;
    }
    // Without a branch on begin or end: a begin adds to the total of site 0, and an end prepares
    // an entry that is not used.
    const int64_t begins = site != capture::kSpanEnd ? 1 : 0;
    innermost->self_ns += run.last_ns() - before_ns;
    SiteCatalog::Total& total = totals[innermost->site & static_cast<uint32_t>(begins - 1)];
    total.self_ns += innermost->self_ns;
    ++total.count;
    innermost[1] = {site, 0};
    innermost += 2 * begins - 1;
  }
  return count;
}

size_t RingDecoder::zones(std::span<const uint64_t> words) {
  size_t done = 0;
  while (done < words.size()) {
    const uint32_t code = wire::code_of(read_once(words[done]));
    if (code >= wire::kFirstLongCode) break;
    learn_site(code);
    done += known_zones(words.subspan(done, std::min(kSliceWords, words.size() - done)),
                        client_.capture_sites);
    context_.batch.flush_if_large();
  }
  context_.progress.zone_events.fetch_add(done, std::memory_order_relaxed);
  return done;
}

void RingDecoder::learn_site(uint32_t code) {
  std::vector<uint32_t>& sites = client_.capture_sites;
  if (code >= sites.size()) sites.resize(code + 1, Client::kUnseenSite);
  if (sites[code] != Client::kUnseenSite) return;
  const auto site = client_.site(code);
  if (!site) ++context_.damage;
  sites[code] = context_.sites.id_of(site.value_or(capture::SiteRow{.name = "[damaged]"}));
}

void RingDecoder::begin_named_zone(uint64_t word, const wire::NamedZone& zone,
                                   std::string_view name) {
  capture::SiteRow site = client_.site(zone.site).value_or(capture::SiteRow{});
  site.name = name;
  const std::array<uint32_t, 1> only_site{context_.sites.id_of(site)};
  const std::array<uint64_t, 1> with_code_zero{word & ~wire::kCodeMask};
  context_.progress.zone_events += known_zones(with_code_zero, only_site);
}

void RingDecoder::start_track() {
  track_ = {.id = ++context_.tracks, .last_ns = context_.start_ns};
  context_.batch.add(capture::TrackRow{track_.id, pid(), tid_});
}

void RingDecoder::end_track(int64_t time_ns) {
  if (track_.depth > 0) {
    context_.batch.add(capture::TrackEndRow{std::max(time_ns, track_.last_ns), track_.id});
  }
  track_ = {};
}

template <typename Payload>
void RingDecoder::decode(uint64_t word, wire::RawPayload raw) {
  std::string_view text;
  const auto payload = raw.as<Payload>(text);
  if (!payload) {
    ++context_.damage;
  } else if constexpr (Payload::kKind == wire::Kind::kNamedZone) {
    begin_named_zone(word, *payload, text);
  } else {
    on(*payload, std::max(context_.scale.time_ns(word), context_.start_ns), text);
  }
  context_.batch.flush_if_large();
}

void RingDecoder::record(uint64_t word, wire::Kind kind, wire::RawPayload raw) {
  const auto decode_one_of = [&]<typename... Payloads>() {
    ((kind == Payloads::kKind ? decode<Payloads>(word, raw) : void()), ...);
  };
  decode_one_of.operator()<wire::ThreadStart, wire::ThreadEnd, wire::ThreadName, wire::NamedZone,
                           wire::Frame, wire::Mark, wire::Counter, wire::GpuQueue, wire::GpuSubmit,
                           wire::GpuSpan, wire::GpuNote>();
}

void RingDecoder::on(const wire::ThreadStart& start, int64_t time_ns, std::string_view name) {
  end_track(time_ns);
  tid_ =
      client_.in_pid_namespace ? outer_tid(client_.pid, start.tid).value_or(start.tid) : start.tid;
  context_.batch.add(
      capture::ThreadRow{time_ns, pid(), tid_, capture::ThreadEvent::kKernelName, name});
}

void RingDecoder::on(const wire::ThreadEnd& /*end*/, int64_t time_ns, std::string_view /*unused*/) {
  end_track(time_ns);
}

void RingDecoder::on(const wire::ThreadName& /*naming*/, int64_t time_ns, std::string_view name) {
  context_.batch.add(
      capture::ThreadRow{time_ns, pid(), tid_, capture::ThreadEvent::kGameName, name});
}

void RingDecoder::on(const wire::Frame& frame, int64_t time_ns, std::string_view /*unused*/) {
  const bool marked = frame.origin == wire::FrameOrigin::kSdk;
  ++(marked ? context_.progress.marked_frames : context_.progress.presents);
  context_.batch.add(
      capture::FrameRow{time_ns, pid(), tid_,
                        marked ? capture::FrameOrigin::kSdk : capture::FrameOrigin::kVulkanPresent,
                        frame.window, frame.sequence});
}

void RingDecoder::on(const wire::Mark& /*mark*/, int64_t time_ns, std::string_view text) {
  context_.batch.add(capture::MarkRow{time_ns, pid(), tid_, text});
}

void RingDecoder::on(const wire::Counter& counter, int64_t time_ns, std::string_view name) {
  context_.batch.add(capture::CounterRow{time_ns, pid(), name, counter.value});
}

void RingDecoder::on(const wire::GpuQueue& queue, int64_t /*time_ns*/, std::string_view device) {
  context_.batch.add(capture::GpuQueueRow{pid(), queue.queue, device, queue.family, queue.index,
                                          (queue.flags & wire::GpuQueue::kSoftware) != 0,
                                          (queue.flags & wire::GpuQueue::kCalibrated) != 0});
}

void RingDecoder::on(const wire::GpuSubmit& submit, int64_t time_ns, std::string_view /*unused*/) {
  context_.batch.add(capture::GpuSubmitRow{time_ns, pid(), tid_, submit.queue, submit.submit});
}

void RingDecoder::on(const wire::GpuSpan& span, int64_t /*time_ns*/, std::string_view name) {
  static_assert(static_cast<int>(wire::GpuKind::kDispatch) ==
                static_cast<int>(capture::GpuKind::kDispatch));
  if (span.start_ns < 0 || span.end_ns < span.start_ns || span.end_ns > capture::kMaxTimeNs ||
      span.kind > wire::GpuKind::kDispatch) {
    ++context_.damage;
    return;
  }
  ++context_.progress.gpu_spans;
  context_.batch.add(
      capture::GpuSpanRow{span.start_ns, static_cast<uint64_t>(span.end_ns - span.start_ns), pid(),
                          span.queue, span.submit, static_cast<capture::GpuKind>(span.kind), name});
}

void RingDecoder::on(const wire::GpuNote& /*note*/, int64_t /*time_ns*/, std::string_view text) {
  context_.batch.add(
      capture::SourceRow{capture::source::kGpu, capture::SourceState::kPartial, text});
}

}  // namespace framelens::record
