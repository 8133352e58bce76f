// A place in the source code.
#pragma once

#include <cstdint>
#include <string>

namespace framelens::binary {

struct SourceFrame {
  std::string function;    // Demangled and qualified, with no return type.
  std::string parameters;  // Such as "(int) const". Empty for C.
  std::string file;        // Empty if unknown.
  uint32_t line = 0;       // 0 if unknown.
  // The file that a function without external linkage belongs to, which tells it from others of
  // its name. Empty for an external function, and if unknown.
  std::string scope_file;

  bool operator==(const SourceFrame&) const = default;
};

}  // namespace framelens::binary
