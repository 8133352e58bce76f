#include "cli/values.h"

#include <unistd.h>

#include <cmath>
#include <initializer_list>

#include "base/file.h"

namespace framelens::cli {

Status Choice::operator()(const std::string& text) const {
  const auto found = std::ranges::find(names, text);
  if (found == names.end())
    return fail("choose one of {}{}{}", join(names, ", "), other_remedy.empty() ? "" : ", or ",
                other_remedy);
  choose(found - names.begin());
  return {};
}

Setter set_flag(bool& target, bool value) {
  return [&target, value](const std::string& /*unused*/) {
    target = value;
    return Status();
  };
}

Setter add_text(std::vector<std::string>& list) {
  return [&list](const std::string& text) {
    list.push_back(text);
    return Status();
  };
}

Setter set_seconds(std::optional<int64_t>& target_ns, bool may_be_zero) {
  return [&target_ns, may_be_zero](const std::string& text) -> Status {
    const auto time_ns = parse_quantity(
        text, {{"", 1e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"m", 60e9}, {"h", 3600e9}});
    if (!time_ns || *time_ns < (may_be_zero ? 0 : 1) || *time_ns > 1e18) {
      return fail("give {}seconds, such as 2.5, or a time such as 250ms",
                  may_be_zero ? "" : "more than 0 ");
    }
    target_ns = std::llround(*time_ns);
    return {};
  };
}

Setter set_frame_time(std::optional<int64_t>& target_ns) {
  return [&target_ns](const std::string& text) -> Status {
    target_ns = parse_frame_time(text);
    return target_ns ? Status()
                     : fail("give milliseconds, such as 16.6 or 50ms, or a rate such as 60fps");
  };
}

Setter set_bytes(size_t& target, size_t least, size_t most) {
  return [&target, least, most](const std::string& text) -> Status {
    constexpr double kKibi = 1024;
    const auto bytes = parse_quantity(text, {{"", 1},
                                             {"K", kKibi},
                                             {"k", kKibi},
                                             {"M", kKibi * kKibi},
                                             {"m", kKibi * kKibi},
                                             {"G", kKibi * kKibi * kKibi}});
    if (!bytes || *bytes < static_cast<double>(least) || *bytes > static_cast<double>(most)) {
      return fail("give a size from {}K to {}M", least >> 10, most >> 20);
    }
    target = static_cast<size_t>(*bytes);
    return {};
  };
}

Setter set_range(std::optional<std::pair<size_t, size_t>>& target) {
  return [&target](std::string_view text) -> Status {
    const size_t dash = text.find('-');
    const auto first = parse_number<size_t>(text.substr(0, dash));
    const auto last = dash == text.npos ? first : parse_number<size_t>(text.substr(dash + 1));
    if (!first || !last || *last < *first)
      return fail("give a number such as 7, or a range such as 7-9");
    target = {*first, *last};
    return {};
  };
}

Setter add_folder(std::vector<std::string>& folders) {
  return [&folders](const std::string& folder) -> Status {
    if (access((folder + "/.").c_str(), R_OK) != 0) return Error{errno_text(errno)};
    folders.push_back(folder);
    return {};
  };
}

Argument glob_argument(std::string name, std::string help, std::vector<std::string>& globs,
                       Argument::Count count) {
  const auto add = [&globs](const std::string& glob) -> Status {
    if (glob.empty()) return fail("give a name, or a pattern such as 'physics::*'");
    globs.push_back(glob);
    return {};
  };
  return {std::move(name), "GLOB", std::move(help), add, count};
}

}  // namespace framelens::cli
