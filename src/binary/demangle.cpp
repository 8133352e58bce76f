#include "binary/demangle.h"

#include <algorithm>
#include <array>

// Otherwise libiberty declares a basename() that clashes with glibc's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace framelens::binary {
namespace {

// The demangler works on the stack, about 100 bytes a character. Its own limit, 1024 characters,
// is too low for template-heavy code.
constexpr size_t kLongestSymbol = 8192;

constexpr std::array<std::string_view, 14> kCloneSuffixes = {
    "cold",   "isra",       "constprop", "lto_priv", "part",     "llvm", "clone",
    "__uniq", "localalias", "__part",    "_omp_fn",  "resolver", "cfi",  "specialized"};

void remove_abi_tags(std::string& name) {
  for (size_t start = 0; (start = name.find("[abi:", start)) != std::string::npos;) {
    const size_t end = name.find(']', start);
    if (end == std::string::npos) return;
    name.erase(start, end + 1 - start);
  }
}

// Where the parameter list starts: the last parenthesis, if only qualifiers follow it.
size_t start_of_parameters(std::string_view name) {
  const size_t close = name.find_last_not_of("abcdefghijklmnopqrstuvwxyz &");
  if (close == std::string_view::npos || name[close] != ')') return name.size();
  int depth = 0;
  for (size_t i = close; i > 0; --i) {
    if (name[i] == ')') ++depth;
    if (name[i] == '(' && --depth == 0) return i;
  }
  return name.size();
}

// GCC's parts of a coroutine take a pointer to a local type, SYMBOL.Frame. As a mangled local name
// that is the coroutine, "E", a length and the type's own name. Empty for any other symbol.
std::string_view coroutine_of(std::string_view symbol) {
  constexpr std::string_view kFrame = ".Frame";
  const size_t end = symbol.find('.');
  if (end == std::string_view::npos || !symbol.substr(end).starts_with(kFrame)) return {};
  for (size_t start = 1; start < end; ++start) {
    if (symbol.substr(0, start).ends_with("E" + std::to_string(end + kFrame.size() - start))) {
      return symbol.substr(start, end - start);
    }
  }
  return {};
}

}  // namespace

std::string_view base_symbol(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find('@', 1));
  if (const auto coroutine = is_mangled(symbol) ? coroutine_of(symbol) : ""; !coroutine.empty()) {
    return coroutine;
  }
  // Other dots stay, since Go and others use them to qualify names.
  for (size_t dot = 0; (dot = symbol.find('.', dot + 1)) != std::string_view::npos;) {
    const std::string_view word = symbol.substr(dot + 1, symbol.find('.', dot + 1) - dot - 1);
    if (std::ranges::find(kCloneSuffixes, word) != kCloneSuffixes.end() ||
        word.find_first_not_of("0123456789") == std::string_view::npos) {
      return symbol.substr(0, dot);
    }
  }
  return symbol;
}

FunctionName demangle(std::string_view symbol) {
  symbol = base_symbol(symbol);
  if (!is_mangled(symbol) || symbol.size() > kLongestSymbol) return {std::string(symbol)};
  std::string name;
  const auto append = [](const char* piece, size_t size, void* out) {
    static_cast<std::string*>(out)->append(piece, size);
  };
  const auto attempt = [&](std::string_view text) {
    name.clear();
    return cplus_demangle_v3_callback(
        std::string(text).c_str(), DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP | DMGL_NO_RECURSE_LIMIT,
        append, &name);
  };
  // In C++ a dot starts a suffix of some kind. Rust has dots within its names.
  if (!attempt(symbol.substr(0, symbol.find('.'))) && !attempt(symbol)) {
    return {std::string(symbol)};
  }
  remove_abi_tags(name);
  const size_t split = start_of_parameters(name);
  return {name.substr(0, split), name.substr(split)};
}

}  // namespace framelens::binary
