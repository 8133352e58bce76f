// One submit: the queries that were issued for it, and what they mean.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ingame/gl/api.h"
#include "ingame/gpu/gpu_clock.h"
#include "wire/gpu_records.h"

namespace framelens::gl {

inline constexpr uint32_t kNone = UINT32_MAX;

// A point between two commands, and the stretch of work from there to the next such point.
struct Stamp {
  GLuint query = 0;  // 0 in a context without timestamps.
  uint32_t draws = 0;
  bool between_draws = false;
  bool uncounted = false;  // Some of the stretch's pixels escaped our occlusion queries.
  uint64_t ticks = 0;
  // When the game issued it. Only on a software driver, and with no work of its own to wait for.
  uint64_t issued_ticks = 0;
  int64_t issued_ns = 0;
  int64_t game_ns = 0;  // What the thread spent outside the driver while it issued the stretch.
};

// An occlusion query within the stretch of a stamp.
struct Count {
  GLuint query;
  uint32_t stamp;
  uint32_t samples_per_pixel;
  uint64_t samples = 0;
};

struct Span {
  wire::GpuKind kind;
  uint32_t first;  // Indexes of stamps.
  uint32_t last = kNone;
  uint32_t group = kNone;  // The index of the innermost label around all of it.
  bool continued = false;
  bool named_by_game = false;  // Otherwise the name of its group goes in front.
  uint32_t name_start = 0;
  uint32_t name_bytes = 0;
};

struct Batch {
  uint32_t add(Span span, std::string_view name);
  void set_name(Span& span, std::string_view name);
  std::string_view name_of(const Span& span) const {
    return {names.data() + span.name_start, span.name_bytes};
  }
  // Keeps the memory.
  void clear();

  // Writes the submit and all in it, once the results are read. Without a placement it is untimed.
  void report(uint32_t queue, std::string_view name,
              const std::optional<gpu::Placement>& placement) const;

  uint64_t submit = 0;
  int64_t submitted_ns = 0;
  std::vector<Stamp> stamps;
  std::vector<Count> counts;
  std::vector<Span> spans;
  std::string names;
  bool counts_pixels = false;
  bool counts_draws = false;
};

}  // namespace framelens::gl
