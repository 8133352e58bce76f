// What the fake driver pretends, from the words of the variable FAKE_DRIVER: "bits=36 queues".
#pragma once

#include <cstdint>
#include <string>

namespace fake {

// "NAME:N", where calls are counted over the whole process.
struct Trigger {
  std::string name;
  uint64_t number = 0;
};

struct Settings {
  uint32_t bits = 64;               // timestampValidBits. The bits above hold garbage.
  float period = 1;                 // timestampPeriod.
  double drift = 0;                 // By what share the clock runs faster than its period says.
  int64_t wrap_ns = 0;              // When the clock reads 0, on CLOCK_MONOTONIC.
  std::string calibration = "EXT";  // Or KHR, or none.
  std::string lacks;                // precise, statistics, or both with a comma between.
  bool hardware = false;            // It claims to be a discrete GPU.
  bool queues = false;              // More families: see families().
  bool extensions = false;          // Ray tracing and mesh shaders.
  bool log_waits = false;           // Print "waits in FUNCTION" for each call that may block.

  // submit:N fails the Nth submit that has commands. With wait:N, the GPU hangs at that submit and
  // the next wait fails. present:N fails the Nth present.
  Trigger lose;
  // FUNCTION:N lets N calls of a function that makes an object succeed, and no more.
  Trigger refuse;
  Trigger refuse_one;  // Only the Nth call fails.
};

// Ends the process at a word that it does not know, so that a typing mistake passes no test.
const Settings& settings();

}  // namespace fake
