// A capture, through the validator, the model, and whatever reads that.

#include <random>

#include "capture/bytes.h"
#include "capture/chunk_encoder.h"
#include "capture/reader.h"
#include "capture/validator.h"
#include "capture/writer.h"
#include "exports/export.h"
#include "merge/merge.h"
#include "targets.h"
#include "timeline/timeline.h"

namespace framelens::fuzz {
namespace {

void draw_timeline(const analysis::Query& query) {
  const timeline::Timeline tracks(query);
  const model::TimeRange time = query.capture.time;
  const int64_t grain_ns = time.duration_ns() / 64 + 1;
  for (const timeline::Group& group : tracks.groups()) {
    for (const auto& track : group.tracks) {
      (void)track->swings(time, grain_ns);
      for (size_t row = 0; row < track->rows().size(); ++row)
        (void)track->blocks(row, time, grain_ns);
    }
  }
}

// Replaces one number of a column, which leaves its count of rows as it is.
void change_number(std::string& column, std::mt19937_64& random) {
  std::vector<uint64_t> numbers;
  for (capture::ByteReader in(column); !in.empty();) numbers.push_back(in.varint());
  if (numbers.empty()) return;
  uint64_t& number = numbers[random() % numbers.size()];
  const uint64_t power = uint64_t{1} << random() % 64;
  number = std::array{random() % 8, number + 1, number - 1,
                      power,        power - 1,  numbers[random() % numbers.size()]}[random() % 6];
  column.clear();
  for (const uint64_t each : numbers) capture::put_varint(column, each);
}

}  // namespace

void capture_target(std::string_view bytes) {
  const MemoryFile file(bytes);
  const auto condition = capture::validate(file.path());
  const auto loaded = model::load(file.path(), model::Spans::kEverything);
  require(!condition == !loaded, "the validator and the loader disagree on what is a capture");
  if (!loaded) return;

  // The size chooses among the readers, since all of them together would be ten times as slow.
  const size_t choice = bytes.size();
  analysis::Request request{.top = 12,
                            .grouping = static_cast<analysis::SampleGrouping>(choice % 5)};
  if (choice % 7 == 1) request.frames = {1, 1};
  if (choice % 7 == 2) request.budget_ns = 1;
  if (choice % 7 == 3) request.regions = {"*"};
  const auto query = analysis::Query::resolve(*loaded, request);
  if (!query) return;
  if (choice % 3 != 0) return render_views(*query, choice % 3 == 1 ? "[a-l]*" : "[m-z]*");
  const auto formats = exports::all_formats();
  const size_t other = choice / 3 % (formats.size() + 2);
  if (other < formats.size()) {
    (void)export_file({*query, "fuzz", {}}, formats[other], "/dev/null");
  } else if (other == formats.size()) {
    draw_timeline(*query);
  } else if (const std::string output = scratch_path("merged.flens");
             merge::merge({.inputs = {file.path()}, .output = output}) &&
             condition->problems.empty()) {
    require_valid_capture(output);
  }
}

std::string mutate_capture(std::string_view bytes, unsigned seed,
                           const std::function<void(std::string&)>& mutate) {
  std::vector<std::pair<capture::ChunkType, std::vector<std::string>>> chunks;
  (void)capture::read_chunks(
      "input", bytes, {[&](const capture::Chunk& chunk) {
        chunks.emplace_back(chunk.type,
                            std::vector<std::string>(chunk.columns.begin(), chunk.columns.end()));
        return true;
      }});
  if (chunks.empty()) return std::string(bytes);
  std::mt19937_64 random(seed);
  const auto any_chunk = [&] {
    return chunks.begin() + static_cast<long>(random() % chunks.size());
  };
  const auto chunk = any_chunk();
  if (const auto dice = random() % 16; dice == 0 || chunk->second.empty()) {
    chunks.erase(chunk);
  } else if (dice == 1) {
    std::iter_swap(chunk, any_chunk());
  } else if (dice == 2) {
    chunks.insert(any_chunk(), std::pair(*chunk));
  } else if (std::string& column = chunk->second[random() % chunk->second.size()]; dice < 10) {
    change_number(column, random);
  } else {
    mutate(column);
  }

  static capture::ChunkEncoder encoder;
  std::string mutated = capture::file_header();
  for (const auto& [type, columns] : chunks) {
    std::vector<capture::ColumnBytes> views;
    views.reserve(columns.size());
    for (const std::string& column : columns) views.push_back({column});
    mutated += encoder.encode(type, views);
  }
  return mutated;
}

}  // namespace framelens::fuzz
