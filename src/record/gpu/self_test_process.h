// Starts `framelens record` on the self-test's program, where a driver's crash or hang is harmless.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/file.h"
#include "record/gpu/vulkan_environment.h"

namespace framelens::record {

// Its files are in memory, so nothing is left behind if we are killed.
struct SelfTestProcess {
  // Asked while the program runs. An error ends the program, and is then the result.
  using MayGoOn = std::function<Status()>;

  // `driver_variables` stand in for this process's values of wire::kDriverVariables. It may be
  // called while this process has several threads.
  static Result<SelfTestProcess> run(const std::vector<std::string>& record_flags,
                                     const std::vector<std::string>& arguments,
                                     const Environment& driver_variables, const MayGoOn& may_go_on);

  std::string capture_path() const;

  UniqueFd capture;
  std::string output;
  std::string messages;
  int exit_status = 0;  // 128 plus the signal, if one ended the program.
};

}  // namespace framelens::record
