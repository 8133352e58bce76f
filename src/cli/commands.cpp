#include <algorithm>

#include "base/text.h"
#include "cli/command.h"

namespace framelens::cli {

std::vector<Command> all_commands() {
  return {
      record_command(),
      overlay_command(),
      report_command(),
      view_command(),
      diff_command(),
      check_command(),
      merge_command(),
      import_command(),
      export_command(),

      session_command(),
      session_start_command(),
      session_stop_command(),
      session_list_command(),
      session_enable_command(),
      session_disable_command(),
      session_flush_command(),
      session_capture_state_command(),
      session_providers_command(),
      tracelog_command(),

      mc_command(),
      shader_command(),
      shader_analyze_command(),
      shader_diff_command(),
      shader_occupancy_command(),
      shader_targets_command(),

      doctor_command(),
      validate_command(),
      completion_command(),
      man_command(),
  };
}

const Command* find_command(const std::vector<Command>& commands,
                            const std::vector<std::string>& words) {
  for (size_t count = std::min<size_t>(words.size(), 2); count > 0; --count) {
    const auto found =
        std::ranges::find(commands, join(std::span(words).first(count), " "), &Command::name);
    if (found != commands.end()) return &*found;
  }
  return nullptr;
}

}  // namespace framelens::cli
