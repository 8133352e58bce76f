// Manifests and region files.

#include "events/header.h"
#include "events/manifest.h"
#include "events/payload.h"
#include "regions/test_trace.h"
#include "targets.h"

namespace framelens::fuzz {
namespace {

// Events of every id, on three threads, which nest, overlap and repeat.
const model::Capture& events_to_match() {
  static const regions::TestTrace* const kTrace = [] {
    auto* trace = new regions::TestTrace;
    std::vector<regions::TestEvent> list;
    list.reserve(60);
    for (uint32_t i = 0; i < 60; ++i) {
      list.push_back({int64_t{i} / 2 * 100, static_cast<uint16_t>(1 + i * i / 7 % 9),
                      i % 5 == 0 ? "12.5" : "draw", i % 4, 1 + i / 4 % 3, i / 9 % 2,
                      static_cast<uint8_t>(i % 3)});
    }
    trace->add(list);
    return trace;
  }();
  return kTrace->capture;
}

}  // namespace

void manifest_target(std::string_view bytes) {
  const MemoryFile file(bytes);
  const auto manifest = events::read_manifest(file.path());
  if (!manifest) {
    return require(manifest.error().message.starts_with(file.path()),
                   "an error does not name the file: " + manifest.error().message);
  }
  (void)events::make_header(*manifest, {});
  const std::string payload = std::string("\2\0\0\0\1\0", 6).append(bytes.substr(0, 64));
  for (const events::ProviderSchema& provider : manifest->providers) {
    const std::string stored = store_schema(provider);
    const auto loaded = events::load_schema(stored);
    require(loaded && store_schema(*loaded) == stored, "a schema does not survive being stored");
    for (const events::EventSchema& event : provider.events)
      (void)format_message(event, decode_payload(event, payload, 8));
  }
}

void regions_target(std::string_view bytes) {
  auto definitions = regions::read_texts({std::string(bytes)});
  if (!definitions) return;
  const analysis::Request request{
      .definitions = std::make_shared<regions::Definitions>(std::move(*definitions))};
  if (const auto query = analysis::Query::resolve(events_to_match(), request))
    render_views(*query, "region*");
}

}  // namespace framelens::fuzz
