// Evaluates the DWARF expressions of call frame information (DWARF 5 sections 2.5 and 6.4.2).
#pragma once

#include <optional>

#include "binary/byte_reader.h"
#include "binary/frame_state.h"

namespace framelens::binary {

// `initial` is pushed first. Only `stack` can be dereferenced. Ends on any input.
Recovered evaluate_expression(Bytes expression, const FrameState& frame, const StackCopy& stack,
                              std::optional<uint64_t> initial);

}  // namespace framelens::binary
