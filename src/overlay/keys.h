// Key combinations, as people write them and as X11 numbers them.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace framelens::overlay {

struct Hotkey {
  bool operator==(const Hotkey&) const = default;

  uint32_t keysym = 0;  // 0 for none.
  uint32_t modifiers = 0;
};

// "Shift+F6", "ctrl+alt+o" or "none".
Result<Hotkey> parse_hotkey(std::string_view text);

// The bit of Hotkey::modifiers that a key stands for, or 0.
uint32_t modifier_of(uint32_t keysym);

}  // namespace framelens::overlay
