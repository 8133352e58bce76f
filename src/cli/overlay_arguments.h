// The overlay's settings as flags.
#pragma once

#include <optional>

#include "cli/command.h"
#include "overlay/settings.h"

namespace framelens::cli {

class OverlayFlags {
 public:
  // Each is named `prefix` and then its setting. This must outlive the arguments.
  void add_arguments(std::string_view prefix, std::vector<Argument>& arguments);

  bool any_given() const { return config_ || !given_.empty(); }
  // The config file's settings, and the flags' over them.
  Result<overlay::Settings> resolve() const;

 private:
  std::optional<std::string> config_;
  std::vector<std::pair<const overlay::Setting*, std::string>> given_;
};

}  // namespace framelens::cli
