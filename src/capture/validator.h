// Checks a capture against the rules of docs/capture-format.md.
#pragma once

#include <string>

#include "capture/reader.h"

namespace framelens::capture {

// Adds to the reader's problems each rule that is broken, once, with the first place it is.
Result<Condition> validate(const std::string& path);

}  // namespace framelens::capture
