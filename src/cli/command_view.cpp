#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <memory>
#include <thread>

#include "base/subprocess.h"
#include "cli/capture_input.h"
#include "cli/output.h"
#include "cli/values.h"
#include "serve/site.h"

namespace framelens::cli {
namespace {

// A file that is no capture fails within this. A large one loads while the browser starts.
constexpr std::chrono::milliseconds kLoadPatience{200};

struct ViewOptions {
  serve::Options site;
  int port = 0;
  bool opens = true;
};

// In a session of its own, so that Ctrl-C does not close the browser.
void open_browser(const std::string& url) {
  const auto variable = [](const char* name) {
    const char* value = getenv(name);
    return std::string_view(value != nullptr ? value : "");
  };
  const bool has_display = !variable("DISPLAY").empty() || !variable("WAYLAND_DISPLAY").empty();
  std::string program = variable("BROWSER").empty() ? "" : find_program(variable("BROWSER"));
  if (program.empty() && has_display) program = find_program("xdg-open");
  if (program.empty()) {
    return say(
        has_display
            ? "there is no xdg-open, so open that address yourself"
            : "there is no display here: forward the port with ssh -L, and open that address");
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd <= STDERR_FILENO; ++fd)
    posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
  sigset_t pipe_signal;
  sigemptyset(&pipe_signal);
  sigaddset(&pipe_signal, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &pipe_signal);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  std::string address = url;
  const std::array<char*, 3> words{program.data(), address.data(), nullptr};
  pid_t pid = 0;
  int status = posix_spawn(&pid, program.c_str(), &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (status == 0) waitpid(pid, &status, 0);
  if (status != 0) say(fmt::format("{} failed, so open that address yourself", printable(program)));
}

int run_viewer(const ViewOptions& options) {
  const auto server = serve::HttpServer::listen(options.port);
  if (!server) return failure(server.error());
  serve::Library library(options.site);
  if (library.loads_within(kLoadPatience) && !library.current())
    return failure(library.current().error());
  serve::Site site(library);
  (void)signal(SIGPIPE, SIG_IGN);
  // It changes no file, so there is nothing to finish.
  for (const int ending : {SIGINT, SIGTERM}) (void)signal(ending, [](int /*signal*/) { _exit(0); });

  const std::string url = fmt::format("http://127.0.0.1:{}{}", server->port(), site.root());
  if (print_result(url + "\n") != 0) _exit(kFailed);
  if (options.opens) std::thread(open_browser, url).detach();
  std::thread([&] { server->run(site.handler()); }).detach();
  try {
    const auto snapshot = library.current();
    if (!snapshot) _exit(failure(snapshot.error()));
    if (!library.is_being_recorded(**snapshot))
      warn_of_problems(options.site.path, (*snapshot)->capture());
  } catch (const std::bad_alloc&) {
    _exit(failure(Error{"out of memory: a capture takes about 15 bytes for each zone and call"}));
  }
  for (;;) pause();
}

}  // namespace

Command view_command() {
  const auto options = std::make_shared<ViewOptions>();
  serve::Options& site = options->site;
  return {.name = "view",
          .summary = "Open a capture in the browser",
          .footer =
              "The first line of stdout is the page's address. Ctrl-C ends the viewer.\n\n"
              "Examples:\n  framelens view race.flens\n"
              "  framelens view after.flens --against before.flens\n"
              "  framelens view race.flens --no-open --port 8123 --source ~/game/src",
          .arguments =
              {
                  {"FILE", "FILE", "A capture, which may still be growing", set_text(site.path),
                   Argument::Count::kRequired},
                  {"--no-open", "", "Only print the address", set_flag(options->opens, false)},
                  {"--port", "N", "On 127.0.0.1; any free one by default",
                   set_integer(options->port, 0, 65'535)},
                  {"--against", "FILE", "An earlier capture to compare with",
                   set_text(site.before_path)},
                  {"--source", "DIR",
                   "Show source files from here, instead of the working folder; may be repeated",
                   add_folder(site.source_folders), Argument::Count::kRepeated},
                  regions_argument(site.region_files),
                  budget_argument(site.request),
                  series_argument(site.request),
              },
          .run = [options] { return run_viewer(*options); }};
}

}  // namespace framelens::cli
