#include "overlay/keys.h"

#include <algorithm>
#include <array>

#include "base/text.h"

// Keysyms are those of the X11 protocol's appendix A. A printable ASCII character is its own.

namespace framelens::overlay {
namespace {

struct NamedKey {
  std::string_view name;
  uint32_t keysym;
};

// The left one of each. The right one has the next number.
constexpr std::array<NamedKey, 4> kModifierKeys{
    {{"shift", 0xFFE1}, {"ctrl", 0xFFE3}, {"alt", 0xFFE9}, {"super", 0xFFEB}}};

constexpr std::array<NamedKey, 12> kOtherKeys{{{"space", 0x20},
                                               {"backspace", 0xFF08},
                                               {"tab", 0xFF09},
                                               {"enter", 0xFF0D},
                                               {"pause", 0xFF13},
                                               {"scrolllock", 0xFF14},
                                               {"home", 0xFF50},
                                               {"pageup", 0xFF55},
                                               {"pagedown", 0xFF56},
                                               {"end", 0xFF57},
                                               {"insert", 0xFF63},
                                               {"delete", 0xFFFF}}};
constexpr uint32_t kF1 = 0xFFBE;

std::optional<uint32_t> keysym_of(std::string_view name) {
  if (name.size() == 1 && name[0] > ' ' && name[0] <= '~') return name[0];
  const uint32_t number =
      name.starts_with('f') ? parse_number<uint32_t>(name.substr(1)).value_or(0) : 0;
  if (number >= 1 && number <= 24) return kF1 + number - 1;
  const auto* const found = std::ranges::find(kOtherKeys, name, &NamedKey::name);
  return found != kOtherKeys.end() ? std::optional(found->keysym) : std::nullopt;
}

}  // namespace

uint32_t modifier_of(uint32_t keysym) {
  for (size_t bit = 0; bit < kModifierKeys.size(); ++bit) {
    if (keysym - kModifierKeys[bit].keysym < 2) return 1U << bit;
  }
  return 0;
}

Result<Hotkey> parse_hotkey(std::string_view text) {
  const std::string lower = lower_case(trimmed(text));
  Hotkey hotkey;
  if (lower == "none") return hotkey;
  bool is_known = true;
  for (const std::string_view piece : split(lower, '+')) {
    const auto* const modifier = std::ranges::find(kModifierKeys, trimmed(piece), &NamedKey::name);
    if (modifier != kModifierKeys.end()) {
      hotkey.modifiers |= modifier_of(modifier->keysym);
      continue;
    }
    const auto keysym = keysym_of(trimmed(piece));
    is_known = is_known && keysym && hotkey.keysym == 0;
    hotkey.keysym = keysym.value_or(0);
  }
  if (is_known && hotkey.keysym != 0) return hotkey;
  return fail(
      "give none, or any of Shift, Ctrl, Alt and Super and then one key, such as Shift+F6. The "
      "keys are F1 to F24, letters, digits, punctuation, Space, Tab, Enter, Backspace, Insert, "
      "Delete, Home, End, PageUp, PageDown, Pause and ScrollLock");
}

}  // namespace framelens::overlay
