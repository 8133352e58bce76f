#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "capture/reader.h"
#include "capture/test_capture.h"
#include "capture/validator.h"

namespace framelens::capture {
namespace {

using testing::Contains;
using testing::HasSubstr;

// Every row and span event as a line of text, so that what went in and came out can be compared.
struct Transcript {
  template <typename Row>
  void row(const Row& row) {
    std::string line(Row::kTable.name);
    for_each_column<Row>([&](size_t /*index*/, const auto& column) {
      uint64_t previous = 0;
      column.write(row, line, previous);
    });
    lines.push_back(line);
  }
  void run(const SpanTrack& start) { track = start.id; }
  void begin(uint32_t site, int64_t time_ns) {
    lines.push_back(fmt::format("{} {} {}", track, site, time_ns));
  }
  void end(int64_t time_ns) { begin(kSpanEnd, time_ns); }

  std::vector<std::string> lines;
  uint32_t track = 0;
};

struct Reading {
  explicit Reading(std::string_view bytes) {
    auto result =
        read_chunks("test", bytes, {[&](const Chunk& chunk) {
                      if (chunk.type == ChunkType::kSchema || chunk.type == ChunkType::kEnd)
                        return true;
                      if (chunk.type == ChunkType::kSpans)
                        return read_spans(chunk.columns, transcript);
                      return read_any_rows(chunk.type, chunk.columns,
                                           [&](const auto& row) { transcript.row(row); });
                    }});
    if (result) problems = result->problems;
    if (!result) error = result.error().message;
    std::sort(transcript.lines.begin(), transcript.lines.end());
  }
  Transcript transcript;
  std::vector<std::string> problems;
  std::string error;
};

struct RandomCapture {
  explicit RandomCapture(unsigned seed, int steps) : random(seed) {
    TestCapture capture;
    std::array<SpanTrack, 3> tracks{{{.id = 1}, {.id = 2}, {.id = 900}}};
    const auto add = [&](const auto& row) {
      capture.add(row);
      written.row(row);
    };
    for (int i = 0; i < steps; ++i) {
      SpanTrack& track = tracks[random() % tracks.size()];
      const auto site =
          static_cast<uint32_t>(track.depth > 0 && random() % 2 == 0 ? 0 : 1 + any(31));
      const auto time_ns = track.last_ns + static_cast<int64_t>(any(40));
      capture.span_event(track, site, time_ns);
      written.run(track);
      written.begin(site, time_ns);
      const std::string text(any(8), static_cast<char>(random()));
      if (i % 5 == 0) add(CounterRow{time_ns, 7, text, static_cast<double>(any(60)) / 3});
      if (i % 7 == 0) add(LocationRow{static_cast<uint32_t>(any(32)), 1, random()});
      if (random() % 200 == 0) capture.batch.flush();
    }
    bytes = *read_file(capture.close(1));
    std::sort(written.lines.begin(), written.lines.end());
  }
  // Every magnitude is equally likely, so each boundary of the codings is crossed.
  uint64_t any(int bits) { return random() >> (63 - random() % bits); }
  bool holds(const Reading& reading) const {
    return std::includes(written.lines.begin(), written.lines.end(),
                         reading.transcript.lines.begin(), reading.transcript.lines.end());
  }

  std::mt19937_64 random;
  Transcript written;
  std::string bytes;
};

TEST(Format, GivesBackExactlyWhatWasWritten) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const RandomCapture capture(seed, 3000);
    const Reading reading(capture.bytes);
    ASSERT_TRUE(reading.transcript.lines == capture.written.lines) << "seed " << seed;
    ASSERT_TRUE(reading.problems.empty()) << "seed " << seed;
  }
}

TEST(Format, EveryDeltaAroundTheCodingBoundariesSurvives) {
  TestCapture capture;
  Transcript written{.track = 1};
  SpanTrack track{.id = 1};
  for (uint32_t delta = 1; delta < 33'000; ++delta) {
    written.begin(delta, track.last_ns + delta);
    capture.span_event(track, delta, track.last_ns + delta);
  }
  std::sort(written.lines.begin(), written.lines.end());
  EXPECT_TRUE(Reading(*read_file(capture.close(1))).transcript.lines == written.lines);
}

TEST(Format, EveryPrefixOpensWithAWarning) {
  const RandomCapture capture(1, 300);
  size_t most = 0;
  for (size_t size = 1; size < capture.bytes.size(); ++size) {
    const Reading reading(std::string_view(capture.bytes).substr(0, size));
    ASSERT_EQ(reading.problems.size(), 1U) << size << reading.error;
    ASSERT_THAT(reading.problems[0], HasSubstr("truncated"));
    ASSERT_TRUE(capture.holds(reading)) << size;
    ASSERT_GE(reading.transcript.lines.size(), most);
    most = reading.transcript.lines.size();
  }
  EXPECT_EQ(most, capture.written.lines.size());
}

TEST(Format, DamageCostsOnlyTheChunksThatItTouches) {
  RandomCapture capture(2, 4000);
  for (int trial = 0; trial < 150; ++trial) {
    std::string bytes = capture.bytes;
    const size_t at = sizeof(FileHeader) + capture.random() % (bytes.size() - 50);
    if (trial % 3 == 0) bytes[at] = static_cast<char>(bytes[at] ^ 1 << capture.random() % 8);
    if (trial % 3 == 1) bytes.erase(at, 20);
    if (trial % 3 == 2) bytes.insert(at, "FLck inserted");
    const Reading reading(bytes);
    ASSERT_FALSE(reading.problems.empty()) << "trial " << trial;
    ASSERT_TRUE(capture.holds(reading)) << "trial " << trial;
    ASSERT_GT(reading.transcript.lines.size(), capture.written.lines.size() * 2 / 3);
  }
}

TEST(Format, RandomColumnsUnderAGoodChecksumAreRefusedSafely) {
  std::mt19937 random(3);
  ChunkEncoder encoder;
  std::string bytes = RandomCapture(0, 0).bytes;
  for (int trial = 0; trial < 3000; ++trial) {
    std::vector<std::string> texts(random() % 9);
    std::vector<ColumnBytes> columns;
    for (std::string& text : texts) {
      text.resize(random() % 12);
      for (char& c : text) c = static_cast<char>(random() % 3 == 0 ? random() : random() % 3);
      columns.push_back({text});
    }
    bytes += encoder.encode(static_cast<ChunkType>(random() % 30), columns);
  }
  EXPECT_THAT(Reading(bytes).problems, Contains(HasSubstr("more places are damaged")));
}

TEST(Format, SkipsUnknownChunksAndColumnsAndDefaultsMissingOnes) {
  TestCapture capture;
  ChunkEncoder encoder;
  const std::array<ColumnBytes, 3> columns{{{"\x02"}, {"\x01x"}, {"from the future"}}};
  capture.writer.append(encoder.encode(static_cast<ChunkType>(999), columns));
  capture.writer.append(encoder.encode(ChunkType::kFile, columns));
  capture.writer.append(encoder.encode(ChunkType::kModule, std::span(columns).first(2)));
  const Reading reading(*read_file(capture.close(1)));
  Transcript expected;
  expected.row(FileRow{1, "x"});
  expected.row(ModuleRow{1, "x", ""});
  EXPECT_EQ(reading.transcript.lines, expected.lines);
  EXPECT_TRUE(reading.problems.empty());
}

TEST(Format, ForeignAndNewerFilesAreErrors) {
  EXPECT_THAT(Reading("").error, HasSubstr("is empty"));
  EXPECT_THAT(Reading("PERFILE2 and more of it").error, HasSubstr("not a framelens capture"));
  EXPECT_THAT(Reading("\x1f\x8b\x08").error, HasSubstr("unpack it"));
  std::string bytes = RandomCapture(0, 10).bytes;
  EXPECT_THAT(Reading(std::string(bytes).erase(6, 1)).error, HasSubstr("copied as text"));
  bytes[8] = 2;
  EXPECT_THAT(Reading(bytes).error, HasSubstr("newer framelens"));
}

TEST(Validator, PassesASoundCapture) {
  TestCapture capture;
  SpanTrack track{.id = 1};
  capture.add(SiteRow{.id = 1}, TrackRow{.id = 1}, LocationRow{.id = 1}, StackRow{1, 1, 1},
              SampleRow{.stack = 1});
  capture.span_event(track, 1, 5);
  EXPECT_THAT(validate(capture.close(9))->problems, testing::IsEmpty());
}

TEST(Validator, NamesEachBrokenRule) {
  TestCapture capture;
  SpanTrack track{.id = 1};
  capture.add(TrackRow{.id = 1}, TrackRow{.id = 1}, SampleRow{.stack = 4});
  capture.span_event(track, 3, 50);
  capture.batch.flush();
  track = {.id = 1, .depth = 2};
  capture.span_event(track, kSpanEnd, 10);
  const auto problems = validate(capture.close(99))->problems;
  for (const char* rule : {"track id is 0 or is defined twice", "stack is used before",
                           "site is used before", "depth differs", "last time"}) {
    EXPECT_THAT(problems, Contains(HasSubstr(rule)));
  }
}

}  // namespace
}  // namespace framelens::capture
