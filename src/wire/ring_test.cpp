#include <gtest/gtest.h>

#include <deque>
#include <random>
#include <set>
#include <thread>

#include "wire/ring_reader.h"
#include "wire/ring_writer.h"

namespace framelens::wire {
namespace {

struct Item {
  uint64_t ticks;
  uint32_t code;  // A site, kZoneEndCode, or kFirstLongCode for a mark.
  std::string text;
  bool operator==(const Item&) const = default;
};

struct Collector {
  size_t zones(std::span<const uint64_t> words) {
    size_t count = 0;
    for (; count < words.size() && code_of(words[count]) < kFirstLongCode; ++count) {
      items.push_back({words[count] >> kCodeBits, code_of(words[count]), {}});
    }
    return count;
  }
  void record(uint64_t word, Kind kind, RawPayload payload) {
    std::string_view text;
    if (kind == Kind::kMark && payload.as<Mark>(text)) {
      items.push_back({word >> kCodeBits, kFirstLongCode, std::string(text)});
    }
  }
  std::vector<Item> items;
};

struct TestRing {
  struct alignas(kPageBytes) Page {
    std::array<uint8_t, kPageBytes> bytes;
  };
  explicit TestRing(size_t pages) : memory(pages), shape(*RingShape::of(pages * kPageBytes)) {}
  RingHeader* header() { return reinterpret_cast<RingHeader*>(memory.data()); }
  void drain() {
    reader.look();
    reader.read(seen);
  }
  bool begin(uint64_t ticks, uint32_t site) {
    if (!writer.make_room(1, Priority::kBulk)) return false;
    writer.put_begin(ticks, site);
    return true;
  }

  std::vector<Page> memory;
  RingShape shape;
  RingWriter writer{header(), shape};
  RingReader reader{header(), shape};
  Collector seen;
};

// Writes zones and marks at random, and remembers those that the ring accepted.
class RandomGame {
 public:
  RandomGame(TestRing& ring, unsigned seed) : ring_(ring), random_(seed) {}

  void step() {
    const uint64_t ticks = ++ticks_;
    const auto choice = random_() % 100;
    if (choice < 5) {
      const std::string text(random_() % (kMaxTextBytes + 1), static_cast<char>('a' + choice));
      note(ring_.writer.write([&] { return ticks; }, Mark{}, text), {ticks, kFirstLongCode, text});
    } else if (choice < 55 || open_.empty()) {
      const auto site = static_cast<uint32_t>(1 + random_() % (kFirstLongCode - 1));
      open_.push_back(note(ring_.begin(ticks, site), {ticks, site, {}}));
    } else {
      end();
    }
  }
  void end_all() {
    while (!open_.empty()) end();
  }

  std::vector<Item> accepted;
  size_t refused = 0;

 private:
  bool note(bool written, const Item& item) {
    if (written) accepted.push_back(item);
    refused += written ? 0 : 1;
    return written;
  }
  void end() {
    if (open_.back()) {
      ring_.writer.end_zone(++ticks_);
      accepted.push_back({ticks_, kZoneEndCode, {}});
    }
    open_.pop_back();
  }

  TestRing& ring_;
  std::mt19937 random_;
  std::deque<bool> open_;
  uint64_t ticks_ = 0;
};

TEST(Ring, DeliversExactlyWhatItAcceptedAndEveryEnd) {
  size_t refused = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    TestRing ring(5 + random() % 20);
    RandomGame game(ring, seed);
    const auto pace = 1 + random() % 3000;
    for (int i = 0; i < 20'000; ++i) {
      game.step();
      if (random() % pace == 0) ring.drain();
    }
    game.end_all();
    ring.drain();
    ASSERT_TRUE(ring.seen.items == game.accepted) << "seed " << seed;
    ASSERT_EQ(ring.reader.take_damage(), 0U) << "seed " << seed;
    refused += game.refused;
  }
  EXPECT_GT(refused, 10'000U) << "the rings were hardly ever full";
}

TEST(Ring, EndsFitWhenNothingIsEverRead) {
  TestRing ring(9);
  size_t open = 0;
  while (ring.begin(1, 7)) ++open;
  for (size_t i = 0; i < open; ++i) ring.writer.end_zone(2);
  ring.drain();
  EXPECT_GT(open, 1000U);
  EXPECT_EQ(ring.seen.items.size(), 2 * open);
}

TEST(Ring, SaysWhenDepthAloneFillsIt) {
  TestRing ring(9);
  while (!ring.writer.too_deep()) {
    if (ring.begin(1, 7)) continue;
    ring.drain();
    ASSERT_TRUE(ring.begin(1, 7)) << "a waiting game would hang here";
  }
  EXPECT_GT(ring.seen.items.size(), 1000U);
}

TEST(Ring, FramesStillFitAfterZonesFilledIt) {
  TestRing ring(65);
  while (ring.begin(1, 7)) ring.writer.end_zone(1);
  for (int i = 0; i < 200; ++i) ASSERT_TRUE(ring.writer.write([] { return 2; }, Frame{}));
  EXPECT_FALSE(ring.begin(3, 7));
}

TEST(Ring, APromptReaderKeepsTheWriterInAFewBlocks) {
  TestRing ring(257);
  for (int i = 0; i < 200'000; ++i) {
    ASSERT_TRUE(ring.begin(1, 7));
    ring.writer.end_zone(2);
    if (i % 100 == 0) ring.drain();
  }
  const std::set<uint16_t> used(ring.header()->order.begin(), ring.header()->order.end());
  EXPECT_LE(used.size(), 3U);
}

TEST(Ring, WriterAndReaderAgreeAcrossThreads) {
  TestRing ring(33);
  RandomGame game(ring, 1);
  std::atomic<bool> done = false;
  std::thread reader([&] {
    while (!done) ring.drain();
  });
  for (int i = 0; i < 300'000; ++i) {
    game.step();
    if (i % 1000 == 0) game.end_all();
  }
  done = true;
  reader.join();
  ring.drain();
  EXPECT_GT(game.accepted.size(), 1000U);
  EXPECT_TRUE(ring.seen.items == game.accepted);
}

TEST(Ring, BothEndsSurviveStrayWritesAndThenCarryOn) {
  uint64_t damage = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    TestRing ring(9);
    RandomGame game(ring, seed);
    auto* bytes = reinterpret_cast<uint8_t*>(ring.memory.data());
    for (int i = 0; i < 5000; ++i) {
      game.step();
      bytes[random() % (i % 50 == 0 ? 300 : 9 * kPageBytes)] = static_cast<uint8_t>(random());
      if (i % 25 == 0) ring.drain();
    }
    damage += ring.reader.take_damage();
    game.end_all();
    for (int i = 0; i < 5000; ++i) {
      ring.writer.write([] { return 9; }, Mark{}, "after");
      ring.drain();
    }
    ASSERT_EQ(ring.seen.items.back().text, "after") << "seed " << seed;
  }
  EXPECT_GT(damage, 0U);
}

}  // namespace
}  // namespace framelens::wire
