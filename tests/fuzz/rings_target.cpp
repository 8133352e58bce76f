// Memory that a game shares with the recorder. The first byte says which kind the rest is.

#include "capture/test_capture.h"
#include "record/gpu/pipeline_collector.h"
#include "record/hooks/event_reader.h"
#include "record/ring_decoder.h"
#include "targets.h"

namespace framelens::fuzz {
namespace {

constexpr int kNoProcess = INT32_MAX;
constexpr int64_t kLastNs = int64_t{1} << 40;
constexpr size_t kRingBytes = size_t{16} << 10;

record::GameMemory game_memory(size_t offset, std::string_view bytes) {
  const MemoryFile file(std::string(offset, '\0').append(bytes), wire::kPageBytes + kRingBytes);
  return std::move(*record::GameMemory::map(file.fd()));
}

// Two bytes for the size of the site table, that table, and the ring's words.
void decode_thread_ring(capture::ByteReader in, capture::Batch& batch) {
  const std::string_view table = in.take(in.fixed(2) % kRingBytes);
  const std::string_view words = in.rest().substr(0, kRingBytes);
  record::Client client(kNoProcess, game_memory(wire::kSiteTableOffset, table));
  client.control().site_bytes = static_cast<uint32_t>(table.size());
  const record::GameMemory ring = game_memory(wire::kPageBytes, words);
  auto* header = reinterpret_cast<wire::RingHeader*>(ring.mapping.data());
  const wire::RingShape shape = *wire::RingShape::of(ring.mapping.size());
  for (uint32_t block = 0; block < shape.blocks; ++block)
    header->order[block] = static_cast<uint16_t>(block);
  header->head = words.size() / 8;

  record::Progress progress;
  record::DecodeContext context(batch, progress, 0);
  context.scale.latest_ns = kLastNs;
  context.providers.filters().enable({});
  if (auto* provider = context.providers.find(client, 1)) context.providers.answer(*provider);
  record::RingDecoder decoder(context, client);
  wire::RingReader reader(header, shape);
  reader.look();
  reader.read(decoder);
  require(header->tail == header->head, "the ring was not drained");
  decoder.end_track(kLastNs);
  context.sites.write_totals();
  context.providers.finish();
}

void decode_call_ring(std::string_view events, capture::Batch& batch) {
  record::Progress progress;
  record::CallContext context(batch, progress, true, 0);
  context.scale.latest_ns = kLastNs;
  const auto module = std::make_shared<record::HookedModule>(
      record::HookedModule{.row_id = 1, .first_id = wire::hooks::kFirstFunctionId});
  batch.add(capture::HookModuleRow{.id = 1});
  for (int index = 0; index < 8; ++index) {
    module->functions.push_back(
        {.symbol = fmt::format("f{}", index), .switches_stacks = index == 7});
    module->choices.push_back({.is_root = index < 4, .is_hidden = index == 6});
  }
  context.functions.add(module);
  record::CallProcess process{kNoProcess, false, {900, 1800, 700}, {}};
  record::GameMemory ring = game_memory(wire::kPageBytes, events);
  reinterpret_cast<wire::hooks::EventRing*>(ring.mapping.data())->head =
      events.size() / sizeof(wire::hooks::Event);
  record::EventReader reader(std::move(ring.mapping), context, process);
  reader.look();
  reader.read(kLastNs + 1, kLastNs + 1);
  require(reader.look() == 0, "the ring was not drained");
  reader.close(kLastNs, true);
}

void decode_pipeline_log(std::string_view entries, capture::Batch& batch) {
  const MemoryFile file(std::string(wire::kPageBytes, '\0').append(entries),
                        wire::kPageBytes + kRingBytes);
  const auto log = record::GameMemory::map(file.fd());
  reinterpret_cast<wire::PipelineLogHeader*>(log->mapping.data())->written = entries.size();
  record::PipelineCollector collector(batch);
  collector.adopt(kNoProcess, file.fd());
  require(!collector.drain(), "the log was not drained");
}

}  // namespace

void rings_target(std::string_view bytes) {
  capture::TestCapture output;
  capture::ByteReader in(bytes);
  const int kind = in.byte() % 4;
  if (kind == 0) {
    decode_pipeline_log(in.rest().substr(0, kRingBytes), output.batch);
  } else if (kind == 1) {
    decode_call_ring(in.rest().substr(0, kRingBytes), output.batch);
  } else {
    decode_thread_ring(in, output.batch);
  }
  require_valid_capture(output.close(kLastNs));
}

}  // namespace framelens::fuzz
