// zone_loop COUNT [floor]: empty zones back to back, or the least that any zone could cost.
#include <framelens/framelens.h>
#include <x86intrin.h>

#include <array>

#include "timing.h"

namespace {

[[gnu::noinline]] void zones(int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    FRAMELENS_ZONE("zone");
    asm volatile("" ::: "memory");
  }
}

// Two rdtsc and two 16-byte stores, into a buffer that stays in the first-level cache.
[[gnu::noinline]] void floor_of_zones(int64_t count) {
  struct Event {
    uint64_t ticks;
    uint64_t site;
  };
  std::array<Event, 1024> buffer;
  for (int64_t i = 0; i < count; ++i) {
    Event* events = &buffer[2 * i & (buffer.size() - 1)];
    events[0] = {__rdtsc(), 1};
    asm volatile("" : : "r"(events) : "memory");
    events[1] = {__rdtsc(), 0};
    asm volatile("" : : "r"(events) : "memory");
  }
}

}  // namespace

int main(int argc, char** argv) {
  return measure([&] { (argc > 2 ? floor_of_zones : zones)(count_argument(argc, argv)); });
}
