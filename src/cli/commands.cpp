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
  };
}

}  // namespace framelens::cli
