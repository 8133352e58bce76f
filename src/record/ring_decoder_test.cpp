#include "record/ring_decoder.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <random>

#include "capture/test_capture.h"
#include "model/capture.h"

namespace framelens::record {
namespace {

constexpr int64_t kMs = 1'000'000;

// A 3 GHz counter that is just about to carry out of the 44 bits that a record keeps.
TickClock::Reading at(int64_t ns, int64_t extra_ticks = 0) {
  return {(uint64_t{5} << 44) - 1'000'000 + 3 * ns + extra_ticks, 1000 * kMs + ns};
}

int64_t error_ns(const TickScale& scale, TickClock::Reading reading) {
  return std::abs(scale.time_ns(wire::first_word(reading.ticks, 77)) - reading.ns);
}

TEST(TickClock, ConvertsAcrossTheWrapAndLongAfterARecordWasWritten) {
  TickClock clock(at(0));
  EXPECT_LE(error_ns(clock.update(at(kMs)), at(kMs / 10)), 1);
  EXPECT_LE(error_ns(clock.update(at(600'000 * kMs)), at(5 * kMs)), 100);
}

TEST(TickClock, FollowsADriftingRate) {
  TickClock clock(at(0));
  for (int64_t ms = 10; ms <= 20'000; ms += 10) {
    const auto drifted = [](int64_t time_ms) { return at(time_ms * kMs, time_ms * time_ms / 40); };
    ASSERT_LE(error_ns(clock.update(drifted(ms)), drifted(ms - 5)), 200) << ms;
  }
}

TEST(TickClock, KeepsItsRateAcrossASuspend) {
  for (const int64_t jump : {int64_t{900'000'000'000}, int64_t{-900'000'000'000}}) {
    TickClock clock(at(0));
    clock.update(at(500 * kMs));
    EXPECT_LE(error_ns(clock.update(at(510 * kMs, jump)), at(505 * kMs, jump)), 1);
  }
}

TEST(TickClock, NeverGivesATimeInTheFuture) {
  TickClock clock(at(0));
  const TickScale& scale = clock.update(at(kMs));
  EXPECT_LE(scale.time_ns(wire::first_word(at(5000 * kMs).ticks, 0)), at(kMs).ns + 1000);
}

// A control block whose site table holds the one-letter names 'a' to 'z'.
GameMemory alphabet_block() {
  const UniqueFd fd(memfd_create("control", MFD_ALLOW_SEALING));
  EXPECT_EQ(ftruncate(fd.get(), wire::kPageBytes), 0);
  EXPECT_FALSE(GameMemory::map(fd.get())) << "memory that can shrink must be refused";
  fcntl(fd.get(), F_ADD_SEALS, F_SEAL_SHRINK);
  GameMemory memory = std::move(*GameMemory::map(fd.get()));
  uint8_t* next = memory.mapping.data() + wire::kSiteTableOffset;
  for (char name = 'a'; name <= 'z'; ++name) {
    const wire::SiteEntry entry{.name_bytes = 1};
    std::memcpy(next, &entry, sizeof(entry));
    next[sizeof(entry)] = name;
    next += sizeof(entry) + 1;
  }
  reinterpret_cast<wire::ControlHeader*>(memory.mapping.data())->site_bytes = 26 * 13;
  return memory;
}

TEST(RingDecoder, StoredTotalsEqualThoseOfTheSpans) {
  capture::TestCapture file;
  Progress progress;
  DecodeContext context(file.batch, progress, 0);
  context.scale.latest_ns = INT64_MAX;
  Client client(10, alphabet_block());
  RingDecoder decoder(context, client);

  std::mt19937 random(1);
  std::vector<uint64_t> words{wire::first_word(0, wire::kZoneEndCode)};
  uint64_t ticks = 0;
  for (int depth = 0; words.size() < 200'000;) {
    const bool begins = depth == 0 || random() % 100 < 51;
    depth += begins ? 1 : -1;
    ticks += random() % 5000;
    words.push_back(wire::first_word(ticks, begins ? static_cast<uint32_t>(1 + random() % 26) : 0));
  }
  ASSERT_EQ(decoder.zones(words), words.size());
  EXPECT_EQ(context.unmatched_ends, 1U);
  EXPECT_EQ(context.damage, 0U);
  decoder.end_track(0);
  context.sites.write_totals();

  const auto capture = model::load(file.close(0));
  ASSERT_EQ(capture->sites.size(), 27U);
  ASSERT_GT(capture->unfinished_spans, 0);
  std::vector<std::pair<uint64_t, uint64_t>> totals(capture->sites.size());
  for_each_span(capture->tracks.at(1), {}, [&](const model::Span& span, const model::Span* parent) {
    if (!span.finished) return;
    ++totals[span.site].first;
    totals[span.site].second += span.time.duration_ns();
    if (parent != nullptr && parent->finished)
      totals[parent->site].second -= span.time.duration_ns();
  });
  for (size_t site = 1; site < totals.size(); ++site) {
    EXPECT_EQ(totals[site],
              std::pair(capture->sites[site].stored_count, capture->sites[site].stored_self_ns));
  }
}

}  // namespace
}  // namespace framelens::record
