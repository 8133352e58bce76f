#include "overlay/hotkeys.h"

#include <xcb/xcb.h>
#include <xcb/xinput.h>

#include <bit>
#include <cstdlib>

#include "base/text.h"

namespace framelens::overlay {
namespace {

template <typename T>
std::unique_ptr<T, void (*)(void*)> owned(T* reply) {
  return {reply, std::free};
}

// From version 2.1 on, raw events come also while the game has grabbed the keyboard.
bool select_raw_keys(xcb_connection_t* connection) {
  const xcb_query_extension_reply_t* extension = xcb_get_extension_data(connection, &xcb_input_id);
  if (extension == nullptr || extension->present == 0 ||
      !owned(xcb_input_xi_query_version_reply(
          connection, xcb_input_xi_query_version(connection, 2, 2), nullptr))) {
    return false;
  }
  const struct {
    xcb_input_event_mask_t head{XCB_INPUT_DEVICE_ALL_MASTER, 1};
    uint32_t events =
        XCB_INPUT_XI_EVENT_MASK_RAW_KEY_PRESS | XCB_INPUT_XI_EVENT_MASK_RAW_KEY_RELEASE;
  } mask;
  const xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root;
  return !owned(xcb_request_check(
      connection, xcb_input_xi_select_events_checked(connection, root, 1, &mask.head)));
}

}  // namespace

HotkeyListener::HotkeyListener(xcb_connection_t* connection, std::vector<Hotkey> hotkeys)
    : connection_(connection, xcb_disconnect), hotkeys_(std::move(hotkeys)) {}

Result<HotkeyListener> HotkeyListener::open(const std::string& display,
                                            std::vector<Hotkey> hotkeys) {
  if (display.empty()) return fail("the game has no X display");
  HotkeyListener listener(xcb_connect(display.c_str(), nullptr), std::move(hotkeys));
  if (listener.fd() < 0) return fail("the X display {} cannot be opened", printable(display));
  if (!select_raw_keys(listener.connection_.get()))
    return fail("the X display {} lacks XInput 2", printable(display));
  listener.read_keymap();
  return listener;
}

int HotkeyListener::fd() const {
  return xcb_connection_has_error(connection_.get()) == 0
             ? xcb_get_file_descriptor(connection_.get())
             : -1;
}

void HotkeyListener::read_keymap() {
  xcb_connection_t* connection = connection_.get();
  const xcb_setup_t* setup = xcb_get_setup(connection);
  if (setup == nullptr) return;
  const auto count = static_cast<uint8_t>(setup->max_keycode - setup->min_keycode + 1);
  const auto reply = owned(xcb_get_keyboard_mapping_reply(
      connection, xcb_get_keyboard_mapping(connection, setup->min_keycode, count), nullptr));
  if (!reply || reply->keysyms_per_keycode == 0) return;
  keysyms_.assign(setup->min_keycode, 0);
  const xcb_keysym_t* all = xcb_get_keyboard_mapping_keysyms(reply.get());
  const int size = xcb_get_keyboard_mapping_keysyms_length(reply.get());
  for (int i = 0; i < size; i += reply->keysyms_per_keycode) keysyms_.push_back(all[i]);
}

// Other modifiers may be down too, as they often are in a game. The closest match wins.
void HotkeyListener::on_key(uint32_t keycode, bool is_press, std::vector<size_t>& presses) {
  const auto keysym_at = [this](uint32_t code) {
    return code < keysyms_.size() ? keysyms_[code] : 0;
  };
  if (!is_press) held_.erase(keycode);
  const uint32_t keysym = keysym_at(keycode);
  if (!is_press || keysym == 0) return;
  if (modifier_of(keysym) != 0) held_.insert(keycode);
  uint32_t modifiers = 0;
  for (const uint32_t code : held_) modifiers |= modifier_of(keysym_at(code));
  std::optional<size_t> best;
  for (size_t i = 0; i < hotkeys_.size(); ++i) {
    if (hotkeys_[i].keysym != keysym || (hotkeys_[i].modifiers & ~modifiers) != 0) continue;
    if (!best || std::popcount(hotkeys_[i].modifiers) > std::popcount(hotkeys_[*best].modifiers))
      best = i;
  }
  if (best) presses.push_back(*best);
}

// Toolkits give the focus to a child of the window that has the property.
std::optional<int> HotkeyListener::focused_process() {
  constexpr std::string_view kProperty = "_NET_WM_PID";
  xcb_connection_t* x = connection_.get();
  const auto atom = owned(xcb_intern_atom_reply(
      x, xcb_intern_atom(x, 1, kProperty.size(), kProperty.begin()), nullptr));
  const auto focus = owned(xcb_get_input_focus_reply(x, xcb_get_input_focus(x), nullptr));
  if (!atom || atom->atom == XCB_ATOM_NONE || !focus) return std::nullopt;
  for (xcb_window_t window = focus->focus; window > XCB_INPUT_FOCUS_POINTER_ROOT;) {
    const auto property = owned(xcb_get_property_reply(
        x, xcb_get_property(x, 0, window, atom->atom, XCB_ATOM_CARDINAL, 0, 1), nullptr));
    if (property && xcb_get_property_value_length(property.get()) == sizeof(int))
      return *static_cast<const int*>(xcb_get_property_value(property.get()));
    const auto tree = owned(xcb_query_tree_reply(x, xcb_query_tree(x, window), nullptr));
    window = tree ? tree->parent : 0;
  }
  return std::nullopt;
}

std::vector<size_t> HotkeyListener::take_presses() {
  std::vector<size_t> presses;
  while (const auto event = owned(xcb_poll_for_event(connection_.get()))) {
    const int type = event->response_type & 0x7F;
    if (type == XCB_MAPPING_NOTIFY) read_keymap();
    if (type != XCB_GE_GENERIC) continue;
    const auto* key = reinterpret_cast<const xcb_input_raw_key_press_event_t*>(event.get());
    const bool is_press = key->event_type == XCB_INPUT_RAW_KEY_PRESS;
    if ((key->flags & XCB_INPUT_KEY_EVENT_FLAGS_KEY_REPEAT) == 0)
      on_key(key->detail, is_press, presses);
  }
  return presses;
}

}  // namespace framelens::overlay
