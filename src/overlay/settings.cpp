#include "overlay/settings.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/text.h"
#include "base/text_file.h"

namespace framelens::overlay {
namespace {

// The place of `text` among the names, whatever its case.
Result<size_t> choose(std::span<const std::string_view> names, std::string_view text) {
  std::string name = lower_case(trimmed(text));
  std::ranges::replace(name, '_', '-');
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<size_t>(found - names.begin());
  return fail("choose from {}", join(std::vector<std::string>(names.begin(), names.end()), ", "));
}

Status set_mode(Settings& settings, std::string_view text) {
  const auto mode = choose(kModeNames, text);
  if (!mode) return mode.error();
  settings.mode = static_cast<Mode>(*mode);
  return {};
}

Status set_position(Settings& settings, std::string_view text) {
  constexpr std::array<std::string_view, 9> kPlaces{"top-left",    "top",    "top-right",
                                                    "left",        "center", "right",
                                                    "bottom-left", "bottom", "bottom-right"};
  const auto place = choose(kPlaces, text);
  if (!place) return place.error();
  settings.across = static_cast<uint8_t>(*place % 3);
  settings.down = static_cast<uint8_t>(*place / 3);
  return {};
}

Status set_scale(Settings& settings, std::string_view text) {
  settings.scale = parse_quantity(text, {{"", 1}, {"%", 0.01}});
  if (lower_case(text) == "auto" || (settings.scale >= 0.5 && settings.scale <= 4)) return {};
  return fail("give auto, or a factor from 0.5 to 4, such as 1.5");
}

template <auto kMember>
Status set_panels(Settings& settings, std::string_view text) {
  std::vector<Panel> panels;
  for (const std::string_view name : split(text, ',')) {
    const auto index = choose(kPanelNames, name);
    if (!index) return fail("{}, with commas between", index.error().message);
    const auto panel = static_cast<Panel>(*index);
    if (std::ranges::count(panels, panel) == 0) panels.push_back(panel);
  }
  if (panels.empty()) return fail("name at least one panel, or set the mode to hidden");
  settings.*kMember = std::move(panels);
  return {};
}

template <auto kMember, int kLeast, int kMost>
Status set_number(Settings& settings, std::string_view text) {
  const auto number = parse_number<int>(text);
  if (!number || *number < kLeast || *number > kMost)
    return fail("give a whole number from {} to {}", kLeast, kMost);
  settings.*kMember = *number;
  return {};
}

// "60 FPS" becomes "60fps".
std::string without_spaces(std::string_view text) {
  std::string word = lower_case(text);
  if (const size_t unit = word.find_first_of("fmsu"); unit != std::string::npos)
    word = std::string(trimmed(word.substr(0, unit))) + word.substr(unit);
  return word;
}

Status set_budget(Settings& settings, std::string_view text) {
  constexpr int64_t kLongestNs = 10'000'000'000;
  const auto budget_ns = parse_frame_time(without_spaces(text));
  if (!budget_ns || *budget_ns > kLongestNs)
    return fail("give milliseconds up to 10 s, such as 16.6ms, or a rate such as 60fps");
  settings.budget_ns = *budget_ns;
  return {};
}

Status set_font(Settings& settings, std::string_view text) {
  if (text.empty() || printable(text) != text) return fail("give a family that fc-list shows");
  settings.font = text;
  return {};
}

template <auto kMember>
Status set_key(Settings& settings, std::string_view text) {
  const auto hotkey = parse_hotkey(text);
  if (!hotkey) return hotkey.error();
  settings.*kMember = *hotkey;
  return {};
}

constexpr auto kSettings = std::to_array<Setting>({
    {"mode", "compact|full|hidden", "How the overlay starts; full by default", set_mode},
    {"position", "PLACE", "top-left by default; also top, top-right, left and so on", set_position},
    {"margin", "PIXELS", "Its distance from the edge; 8 by default",
     set_number<&Settings::margin, 0, 4000>},
    {"scale", "FACTOR", "Its size, from 0.5 to 4; by the window's by default", set_scale},
    {"panels", "LIST", "Those of the full mode: fps,graph,hitch,gpu,threads,cost by default",
     set_panels<&Settings::panels>},
    {"compact-panels", "LIST", "Those of the compact mode: any of fps,graph,hitch by default",
     set_panels<&Settings::compact_panels>},
    {"budget", "TIME", "The graph's line; 60fps by default", set_budget},
    {"rate", "HZ", "How often it is drawn; 5 by default", set_number<&Settings::rate_hz, 1, 60>},
    {"font", "FAMILY", "sans-serif by default", set_font},
    {"cycle-key", "KEYS", "Steps through the modes; Shift+F6 by default",
     set_key<&Settings::cycle_key>},
    {"freeze-key", "KEYS", "Freezes it, or lets it go on; Shift+F7 by default",
     set_key<&Settings::freeze_key>},
    {"save-key", "KEYS", "Saves the last seconds; Shift+F8 by default",
     set_key<&Settings::save_key>},
});

// A comment starts a line or follows a space, so that '#' can be a key.
std::string_view without_comment(std::string_view line) {
  line = trimmed(line);
  if (line.starts_with('#') || line.starts_with(';')) return {};
  return trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

Status parse_line(std::string_view line, Settings& settings) {
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos)
    return fail("'{}' has no value: write NAME = VALUE", shorten(printable(line), 40));
  std::array<std::string_view, kSettings.size()> names;
  std::ranges::transform(kSettings, names.begin(), &Setting::name);
  const std::string_view name = trimmed(line.substr(0, equals));
  const auto index = choose(names, name);
  if (!index)
    return fail("there is no setting '{}': {}", shorten(printable(name), 40),
                index.error().message);
  std::string_view value = trimmed(line.substr(equals + 1));
  if (value.size() >= 2 && value.front() == value.back() && (value[0] == '"' || value[0] == '\''))
    value = value.substr(1, value.size() - 2);
  const Status status = kSettings[*index].set(settings, value);
  if (status) return {};
  return fail("{} '{}': {}", names[*index], shorten(printable(value), 40), status.error().message);
}

std::string users_config() {
  const char* folder = std::getenv("XDG_CONFIG_HOME");
  const char* home = std::getenv("HOME");
  if (folder != nullptr && folder[0] == '/')
    return fmt::format("{}/framelens/overlay.conf", folder);
  return home != nullptr ? fmt::format("{}/.config/framelens/overlay.conf", home) : "";
}

}  // namespace

std::vector<Panel> Settings::panels_in(Mode shown) const {
  if (shown == Mode::kHidden) return {};
  if (shown == Mode::kFull) return panels;
  if (!compact_panels.empty()) return compact_panels;
  std::vector<Panel> small = panels;
  std::erase_if(small, [](Panel panel) { return panel > Panel::kHitch; });
  return small.empty() ? std::vector{Panel::kPace} : small;
}

bool Settings::may_show(Panel panel) const {
  return std::ranges::count(panels, panel) + std::ranges::count(compact_panels, panel) > 0;
}

std::span<const Setting> all_settings() { return kSettings; }

Status parse_config(std::string_view text, std::string_view path, Settings& settings) {
  size_t number = 0;
  for (const std::string_view whole : split(text, '\n')) {
    ++number;
    const std::string_view line = without_comment(whole);
    if (line.empty()) continue;
    if (const Status status = parse_line(line, settings); !status)
      return fail("{}:{}: {}", printable(path), number, status.error().message);
  }
  return {};
}

Status read_config(const std::optional<std::string>& path, Settings& settings) {
  const std::string chosen = path.value_or(users_config());
  if (!path && access(chosen.c_str(), F_OK) != 0) return {};
  const auto text = read_text_file(chosen);
  return text ? parse_config(*text, chosen, settings) : text.error();
}

Status check(const Settings& settings) {
  const std::array keys{settings.cycle_key, settings.freeze_key, settings.save_key};
  for (const Hotkey& key : keys) {
    if (key.keysym != 0 && std::ranges::count(keys, key) > 1)
      return fail("two of cycle-key, freeze-key and save-key are the same: change one");
  }
  return {};
}

}  // namespace framelens::overlay
