#include <algorithm>

#include "ingame/hooks/event_writer.h"
#include "ingame/hooks/start.h"

namespace framelens::hooks {
namespace {

// Some clocks step by more than a hook takes, so only the mean of many calls says anything. The
// least of those means is safe from interrupts, and takes none of the game's own time off.
constexpr uint32_t kCalls = 256;
// A busy neighbour on the core slows many rounds in a row, so they come in batches with a rest
// between.
constexpr size_t kRounds = 32;
constexpr size_t kRoundsInBatch = 4;
constexpr timespec kRest{.tv_sec = 0, .tv_nsec = 500'000};
constexpr uint64_t kSlots = 1024;

using Rounds = std::array<uint32_t, kRounds>;

uint32_t ticks_between(const Event& first, const Event& second) {
  return static_cast<uint32_t>((second.stamp >> wire::kCodeBits) -
                               (first.stamp >> wire::kCodeBits));
}

const Event* call_often(Writer& writer, void (*function)()) {
  writer.ring->head = 0;
  for (uint32_t i = 0; i <= kCalls; ++i) function();
  return writer.ring->events();
}

}  // namespace

Cost measure_cost() {
  constexpr size_t kBytes = wire::kPageBytes + kSlots * sizeof(Event);
  Writer writer{.owner = &this_writer,
                .ring = map_memory<EventRing>(0, kBytes, MAP_PRIVATE | MAP_ANONYMOUS),
                .mask = kSlots - 1,
                .limit = kSlots,
                .claimed = kSlots};
  if (writer.ring == nullptr) return {};
  Writer* const before = this_writer;
  this_writer = &writer;
  Rounds inside{};
  Rounds outside{};
  Rounds counting{};
  for (size_t round = 0; round < kRounds; ++round) {
    if (round > 0 && round % kRoundsInBatch == 0) system_call(SYS_nanosleep, &kRest, 0);
    const Event* events = call_often(writer, framelens_hook_empty_timed);
    for (uint32_t i = 0; i < 2 * kCalls; i += 2) {
      inside[round] += ticks_between(events[i], events[i + 1]);
      outside[round] += ticks_between(events[i + 1], events[i + 2]);
    }
    events = call_often(writer, framelens_hook_empty_counted);
    counting[round] = ticks_between(events[0], events[kCalls]);
  }
  this_writer = before;
  system_call(SYS_munmap, writer.ring, kBytes);
  return {std::ranges::min(inside), std::ranges::min(outside), std::ranges::min(counting)};
}

}  // namespace framelens::hooks
