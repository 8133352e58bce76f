// irregular_zones COUNT: zones with no pattern for a compressor or a branch predictor to find.
// Each has one of 64 names at random, the nesting is a random walk up to 12 deep, and a random
// amount of work, from a few nanoseconds to a few microseconds, comes before every begin and end.
#include <framelens/framelens.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "timing.h"

namespace {

constexpr size_t kSites = 64;
constexpr size_t kDeepest = 12;

// From 4 to 4,095 dependent multiplications, with each power of two as likely as the next.
void work(uint64_t chance) {
  const uint64_t least = uint64_t{4} << chance % 10;
  uint64_t value = chance;
  for (uint64_t steps = least + (chance >> 8) % least; steps > 0; --steps) {
    value *= value;
    asm volatile("" : "+r"(value));
  }
}

void run(int64_t count) {
  std::array<std::string, kSites> names;
  std::array<FramelensSite, kSites> sites{};
  for (size_t i = 0; i < kSites; ++i) {
    names[i] = "zone " + std::to_string(i);
    sites[i] = {names[i].c_str(), __func__, __FILE__, __LINE__, 0};
  }
  std::mt19937_64 random(1);
  std::vector<FramelensZone> open;
  while (count > 0 || !open.empty()) {
    work(random());
    if (count > 0 && open.size() < kDeepest && (open.empty() || random() % 2 == 0)) {
      open.push_back(framelens_zone_begin(&sites[random() % kSites]));
      --count;
    } else {
      framelens_zone_end(open.back());
      open.pop_back();
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  return measure([&] { run(count_argument(argc, argv)); });
}
