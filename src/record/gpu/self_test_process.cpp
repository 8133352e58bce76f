#include "record/gpu/self_test_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/process.h"
#include "base/text.h"
#include "record/game_process.h"
#include "wire/control.h"
#include "wire/gpu_settings.h"

namespace framelens::record {
namespace {

constexpr int kCaptureFd = 3;

// The tools that these bring in are meant for the game. Here they would skew the results, and
// overwrite the logs and traces that they made of the game.
constexpr std::array<const char*, 7> kToolVariables{
    "LD_PRELOAD",  "VK_INSTANCE_LAYERS", "VK_LOADER_LAYERS_ENABLE", "MANGOHUD", "ENABLE_VKBASALT",
    "GALLIUM_HUD", "MESA_VK_TRACE"};

std::vector<std::string> environment_with(const Environment& driver_variables) {
  Environment environment = current_environment();
  environment.erase(wire::kSessionsVariable);
  for (const char* name : kToolVariables) environment.erase(name);
  for (const std::string_view name : wire::kDriverVariables) environment.erase(std::string(name));
  environment.insert(driver_variables.begin(), driver_variables.end());
  std::vector<std::string> entries;
  for (const auto& [name, value] : environment) {
    entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// Above the numbers that it is given in the child, which it could otherwise be overwritten by.
UniqueFd memory_file() {
  const UniqueFd file(memfd_create("framelens-self-test", MFD_CLOEXEC));
  return UniqueFd(file ? fcntl(file.get(), F_DUPFD_CLOEXEC, kCaptureFd + 1) : -1);
}

std::string text_in(const UniqueFd& file) {
  lseek(file.get(), 0, SEEK_SET);
  auto text = read_all(file.get());
  return text ? std::move(*text) : "";
}

// `files` become descriptors 1, 2 and so on.
Result<pid_t> spawn(std::vector<std::string> command, std::vector<std::string> environment,
                    std::initializer_list<int> files) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (int number = STDOUT_FILENO; const int file : files) {
    posix_spawn_file_actions_adddup2(&actions, file, number++);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t pid = 0;
  const int failure = posix_spawn(&pid, command[0].c_str(), &actions, &attributes,
                                  pointers_to(command).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure == 0) return pid;
  return fail("cannot run {}: {}; try 'framelens doctor'", printable(command[0]),
              errno_text(failure));
}

Result<int> wait_for(pid_t pid, const SelfTestProcess::MayGoOn& may_go_on) {
  for (int status = 0;; poll(nullptr, 0, 20)) {
    const bool ended = waitpid(pid, &status, WNOHANG) != 0;
    // Also after its end, which Ctrl-C may have caused.
    if (const Status verdict = may_go_on(); !verdict) {
      if (ended) return verdict.error();
      for (const int process : process_tree(pid)) kill(process, SIGKILL);
      waitpid(pid, nullptr, 0);
      return verdict.error();
    }
    if (ended) return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
}

}  // namespace

Result<SelfTestProcess> SelfTestProcess::run(const std::vector<std::string>& record_flags,
                                             const std::vector<std::string>& arguments,
                                             const Environment& driver_variables,
                                             const MayGoOn& may_go_on) {
  const std::string prefix = install_prefix();
  const std::string program = prefix + "/lib/framelens/framelens-selftest";
  if (access(program.c_str(), X_OK) != 0) {
    return fail("cannot run {}: {}; build or install framelens again", printable(program),
                errno_text(errno));
  }
  SelfTestProcess process{.capture = memory_file()};
  const UniqueFd output = memory_file();
  const UniqueFd messages = memory_file();
  if (!process.capture || !output || !messages) {
    return fail("cannot make its files: {}; try 'framelens doctor'", errno_text(errno));
  }

  std::vector<std::string> command{"/proc/self/exe",
                                   "record",
                                   "--no-self-test",
                                   "--no-samples",
                                   "--no-switches",
                                   "-o",
                                   fmt::format("/proc/self/fd/{}", kCaptureFd)};
  command.insert(command.end(), record_flags.begin(), record_flags.end());
  command.insert(command.end(), {"--", program});
  command.insert(command.end(), arguments.begin(), arguments.end());
  const auto pid = spawn(std::move(command), environment_with(driver_variables),
                         {output.get(), messages.get(), process.capture.get()});
  if (!pid) return pid.error();
  const auto exit_status = wait_for(*pid, may_go_on);
  if (!exit_status) return exit_status.error();
  process.exit_status = *exit_status;
  process.output = text_in(output);
  process.messages = text_in(messages);
  return process;
}

std::string SelfTestProcess::capture_path() const {
  return fmt::format("/proc/self/fd/{}", capture.get());
}

}  // namespace framelens::record
