// Runs known work on one driver. `framelens record` and `framelens doctor` record it, and compare
// the capture with the times that it prints.
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "selftest/report.h"
#include "selftest/rounds.h"

namespace framelens::selftest {
namespace {

// For when the recorder, which has a shorter limit, has been killed.
constexpr unsigned kTimeLimitS = 90;

int usage() {
  std::cerr << "This is a part of 'framelens doctor'.\n"
               "Usage: framelens-selftest vulkan|opengl DRIVER_KEY ROUNDS [SEQUENCE...]\n";
  return 2;
}

int run(std::span<const std::string_view> words) {
  int rounds = 0;
  if (words.size() < 3 || (words[0] != "vulkan" && words[0] != "opengl") ||
      std::from_chars(words[2].begin(), words[2].end(), rounds).ptr != words[2].end()) {
    return usage();
  }
  std::vector<Sequence> sequences;
  for (const std::string_view name : words.subspan(3)) {
    const auto* sequence = std::ranges::find(kSequences, name, &Sequence::name);
    if (sequence == kSequences.end()) return usage();
    sequences.push_back(*sequence);
  }

  alarm(kTimeLimitS);
  auto bench = words[0] == "vulkan" ? open_vulkan(words[1]) : open_gl(words[1]);
  for (const Work work : {Work::kDrawing, Work::kDispatch, Work::kTransfer}) {
    if (bench->most_copies(work) > 0) continue;
    report(line::kLacks, static_cast<int>(work));
    std::erase_if(sequences, [work](const Sequence& sequence) {
      return std::ranges::count(sequence.pieces, work) > 0;
    });
  }
  run_rounds(*bench, sequences, rounds);
  bench.reset();
  report(line::kDone);
  return 0;
}

}  // namespace
}  // namespace framelens::selftest

int main(int argc, char** argv) {
  return framelens::selftest::run(std::vector<std::string_view>(argv + 1, argv + argc));
}
