// The known work of the driver self-test, and what its program and the recorder say to each other.
// A change to what is run needs a new kMethod in record/gpu/trust_cache.cpp.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace framelens::selftest {

enum class Work : uint8_t { kDrawing, kDispatch, kTransfer };
inline constexpr size_t kKindsOfWork = 3;

// A sequence has four pieces, with this many units of work.
inline constexpr size_t kPieces = 4;
inline constexpr std::array<uint32_t, kPieces> kUnits{1, 4, 4, 1};

// Pieces have no barriers between them unless they need them: that is the hardest case to time.
enum class Shape : uint8_t {
  kOneSubmit,  // Each piece has its own target or buffer.
  kAfterPass,  // The same, and the submit before it was a pass.
  kOneTarget,
  kOnePass,  // The pieces are draws.
  kSubmits,  // One for each piece, with no wait in between.
};

struct Sequence {
  // What a piece's object, or the label around it, is called.
  std::string name_of(size_t piece) const {
    return "[" + std::string(name) + " " + std::to_string(piece) + "]";
  }

  // Its fragments are counted, and it is not timed.
  bool is_counted() const { return check == "fragments"; }

  std::string_view name;
  std::string_view check;  // The one that it is evidence for.
  Shape shape;
  std::array<Work, kPieces> pieces;
  // Labels bring timestamps of their own, which can change what a driver does with the others.
  bool labelled = false;
};

inline constexpr auto kSequences = [] {
  constexpr Work kP = Work::kDrawing;
  constexpr Work kD = Work::kDispatch;
  constexpr Work kT = Work::kTransfer;
  using enum Shape;
  return std::to_array<Sequence>({
      {"submits", "submits", kSubmits, {kP, kD, kP, kT}},
      {"more-submits", "submits", kSubmits, {kP, kT, kP, kD}},
      {"passes", "passes", kOneSubmit, {kP, kP, kP, kP}},
      {"passes-on-one-target", "passes", kOneTarget, {kP, kP, kP, kP}},
      {"labelled-passes", "passes", kOneSubmit, {kP, kP, kP, kP}, true},
      {"dispatches", "dispatches", kOneSubmit, {kD, kD, kD, kD}},
      {"dispatches-after-a-pass", "dispatches", kAfterPass, {kD, kD, kD, kD}},
      {"transfers", "transfers", kAfterPass, {kT, kT, kT, kT}},
      {"dispatches-and-passes", "mixed", kOneSubmit, {kD, kP, kD, kP}},
      {"all-kinds", "mixed", kOneSubmit, {kP, kT, kD, kT}},
      {"labelled-kinds", "mixed", kOneSubmit, {kT, kP, kD, kP}, true},
      {"draws", "draws", kOnePass, {kP, kP, kP, kP}},
      {"labelled-draws", "draws", kOnePass, {kP, kP, kP, kP}, true},
      {"fragments", "fragments", kOneSubmit, {kP, kP, kP, kP}},
  });
}();

// The first words of the program's lines on stdout. Tabs part the fields.
namespace line {
inline constexpr std::string_view kDriver = "driver";    // Its key, and the device's name.
inline constexpr std::string_view kLatency = "latency";  // ns from an empty submit to its fence.
inline constexpr std::string_view kAlone = "alone";      // Work, piece, ns to its fence.
inline constexpr std::string_view kFragments = "fragments";  // In a unit of drawing.
inline constexpr std::string_view kLacks = "lacks";          // A Work that the driver cannot do.
inline constexpr std::string_view kError = "error";          // The cause and the remedy.
inline constexpr std::string_view kDone = "done";
}  // namespace line

}  // namespace framelens::selftest
