// Listens for hotkeys on an X display. It grabs nothing, so the game keeps its focus and its keys.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "overlay/keys.h"

struct xcb_connection_t;

namespace framelens::overlay {

class HotkeyListener {
 public:
  static Result<HotkeyListener> open(const std::string& display, std::vector<Hotkey> hotkeys);

  // Readable when take_presses() has work. -1 once the display has gone.
  int fd() const;
  // Indexes of hotkeys. No other key is kept, but for the modifiers that are down.
  std::vector<size_t> take_presses();
  // Whose window has the keyboard, if it says so.
  std::optional<int> focused_process();

 private:
  HotkeyListener(xcb_connection_t* connection, std::vector<Hotkey> hotkeys);
  void read_keymap();
  void on_key(uint32_t keycode, bool is_press, std::vector<size_t>& presses);

  std::unique_ptr<xcb_connection_t, void (*)(xcb_connection_t*)> connection_;
  std::vector<Hotkey> hotkeys_;
  std::vector<uint32_t> keysyms_;  // By keycode.
  std::set<uint32_t> held_;        // Keycodes.
};

}  // namespace framelens::overlay
