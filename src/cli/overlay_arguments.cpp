#include "cli/overlay_arguments.h"

#include "cli/values.h"

namespace framelens::cli {

void OverlayFlags::add_arguments(std::string_view prefix, std::vector<Argument>& arguments) {
  arguments.push_back({fmt::format("{}config", prefix), "FILE",
                       "The overlay's settings; ~/.config/framelens/overlay.conf by default",
                       set_text(config_)});
  for (const overlay::Setting& setting : overlay::all_settings()) {
    const auto take = [this, &setting](const std::string& text) {
      given_.emplace_back(&setting, text);
      overlay::Settings trial;
      return setting.set(trial, text);
    };
    arguments.push_back({fmt::format("{}{}", prefix, setting.name), std::string(setting.value),
                         std::string(setting.help), take});
  }
}

Result<overlay::Settings> OverlayFlags::resolve() const {
  overlay::Settings settings;
  if (const Status status = overlay::read_config(config_, settings); !status) return status.error();
  for (const auto& [setting, text] : given_) (void)setting->set(settings, text);
  if (const Status status = overlay::check(settings); !status) return status.error();
  return settings;
}

}  // namespace framelens::cli
