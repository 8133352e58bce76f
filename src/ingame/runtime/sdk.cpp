// The entry points of <framelens/framelens.h>.
#include <framelens/framelens.h>

#include "ingame/runtime/lock.h"
#include "ingame/runtime/runtime.h"

namespace framelens::runtime {
namespace {

// A site's id once the table has refused it. Its zones then carry their name with them.
constexpr uint32_t kNoRoomForSite = UINT32_MAX;

constexpr uint64_t kClosedGate = 0;
constinit std::atomic<uint64_t> frame_sequence{0};

[[gnu::constructor]] void publish_gate() {
  framelens_gate = reinterpret_cast<const uint64_t*>(&control->gate);
}

bool is_site_id(uint32_t id) { return id - 1 < wire::kFirstLongCode - 1; }

std::string_view text_of(const char* text, size_t size = FRAMELENS_TERMINATED) {
  if (text == nullptr) return {};
  return {text, size == FRAMELENS_TERMINATED ? strnlen(text, wire::kMaxTextBytes) : size};
}

uint32_t id_of(FramelensSite* site) {
  if (const uint32_t id = __atomic_load_n(&site->id, __ATOMIC_ACQUIRE)) return id;
  const ProcessLock lock;
  if (site->id == 0) {
    const uint32_t id =
        add_site(text_of(site->name), text_of(site->function), text_of(site->file), site->line);
    __atomic_store_n(&site->id, id != 0 ? id : kNoRoomForSite, __ATOMIC_RELEASE);
  }
  return site->id;
}

bool begin_named(Ring& ring, uint32_t id, std::string_view name) {
  const wire::NamedZone zone{.site = is_site_id(id) ? id : 0};
  return ring.writer.write([&] { return ring.ticks(); }, zone, name);
}

[[gnu::noinline]] uint32_t begin_slowly(FramelensSite* site) {
  return write_to_sessions(wire::Source::kZones, [site](Ring& ring) {
    const uint32_t id = id_of(site);
    if (!is_site_id(id)) return begin_named(ring, id, text_of(site->name));
    if (!ring.writer.make_room(1, wire::Priority::kBulk)) return false;
    ring.writer.put_begin(ring.ticks(), id);
    return true;
  });
}

}  // namespace
}  // namespace framelens::runtime

using namespace framelens;
using namespace framelens::runtime;

const uint64_t* framelens_gate = &kClosedGate;

FramelensZone framelens_write_zone_begin(FramelensSite* site) {
  ThreadState& thread = this_thread;
  if (!thread.busy) [[likely]] {
    const BusyScope busy(thread);
    const uint32_t id = __atomic_load_n(&site->id, __ATOMIC_ACQUIRE);
    wire::RingWriter* writer = thread.only_writer;
    if (writer != nullptr && thread.gate == current_gate() && is_site_id(id) && writer->has_room())
        [[likely]] {
      writer->put_begin(__rdtsc(), id);
      return thread.only_token;
    }
  }
  return begin_slowly(site);
}

void framelens_write_zone_end(FramelensZone zone) {
  ThreadState& thread = this_thread;
  if (!thread.busy) [[likely]] {
    const BusyScope busy(thread);
    wire::RingWriter* writer = thread.only_writer;
    if (writer != nullptr && zone == thread.only_token && writer->has_room()) [[likely]] {
      writer->put_end(__rdtsc());
      return;
    }
  }
  end_zone(zone);
}

FramelensZone framelens_write_named_zone_begin(FramelensSite* site, const char* name, size_t size) {
  return write_to_sessions(wire::Source::kZones, [&](Ring& ring) {
    return begin_named(ring, site != nullptr ? id_of(site) : 0, text_of(name, size));
  });
}

void framelens_write_frame() {
  emit(wire::Frame{.origin = wire::FrameOrigin::kSdk,
                   .sequence = frame_sequence.fetch_add(1, std::memory_order_relaxed)});
}

void framelens_write_mark(const char* text, size_t size) {
  emit(wire::Mark{}, text_of(text, size));
}

void framelens_write_counter(const char* name, size_t size, double value) {
  emit(wire::Counter{.value = value}, text_of(name, size));
}

void framelens_write_thread_name(const char* name, size_t size) {
  name_thread(text_of(name, size));
}
