// Turns linker symbols into the names that people wrote.
#pragma once

#include <string>
#include <string_view>

namespace framelens::binary {

struct FunctionName {
  std::string function;    // Qualified, with template arguments and no return type.
  std::string parameters;  // Such as "(int) const". Empty for C.
};

inline bool is_mangled(std::string_view symbol) { return symbol.starts_with("_Z"); }

// `symbol` without its version and the suffixes of compiler-made clones, such as ".isra.0.cold".
// The parts that GCC splits a coroutine into give the coroutine's symbol.
std::string_view base_symbol(std::string_view symbol);

// A symbol that is not C++, or is malformed, is returned as its base_symbol().
FunctionName demangle(std::string_view symbol);

}  // namespace framelens::binary
