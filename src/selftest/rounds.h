// Sizes the work for the driver, and runs it again and again.
#pragma once

#include <span>

#include "selftest/bench.h"

namespace framelens::selftest {

// A round runs each sequence, and reports the times of the same pieces when run alone. The two
// take turns, so that a busy machine or a changing GPU clock affects both alike.
void run_rounds(Bench& bench, std::span<const Sequence> sequences, int rounds);

}  // namespace framelens::selftest
