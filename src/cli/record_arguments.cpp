#include "cli/record_arguments.h"

#include <memory>

#include "cli/gpu_arguments.h"
#include "cli/system_arguments.h"
#include "cli/values.h"

namespace framelens::cli {
namespace {

void add_provider_arguments(std::vector<record::ProviderRule>& rules,
                            std::vector<Argument>& arguments) {
  const auto add = [&rules,
                    is_first = std::make_shared<bool>(true)](const std::string& text) -> Status {
    auto rule = record::ProviderRule::parse(text);
    if (!rule) return rule.error();
    if (std::exchange(*is_first, false)) rules.clear();
    rules.push_back(std::move(*rule));
    return {};
  };
  arguments.push_back({"--provider", "NAME|GUID[:KEYWORDS[:LEVEL]]",
                       "Take only this provider's events; may be repeated. All by default", add,
                       Argument::Count::kRepeated});
  arguments.push_back(
      {"--no-providers", "", "Take no provider's events", [&rules](const std::string& /*unused*/) {
         rules.clear();
         return Status();
       }});
}

void add_flight_arguments(record::FlightOptions& flight, std::vector<Argument>& arguments) {
  arguments.insert(
      arguments.end(),
      {
          {"--last", "S",
           "Keep only the latest S seconds, in memory. They are saved on SIGUSR1, by "
           "FRAMELENS_SAVE or the overlay, and at the end of 'record'",
           set_seconds(flight.last_ns, false)},
          {"--save-over", "TIME", "Also save them after a frame longer than this, such as 50ms",
           set_frame_time(flight.slow_frame_ns)},
          {"--max-saves", "N", "The most saves for slow frames; 20 by default",
           set_integer(flight.most_saves, 1, 1'000'000)},
          {"--max-size", "BYTES", "The most data to hold for those seconds; 256M by default",
           set_bytes(flight.memory_bytes, size_t{1} << 20, size_t{64} << 30)},
      });
}

void add_hook_arguments(record::HookOptions& hooks, std::vector<Argument>& arguments) {
  arguments.insert(
      arguments.end(),
      {
          glob_argument("--functions", "Count and time the calls of every function, or of these",
                        hooks.functions, Argument::Count::kRepeatedOrAll),
          glob_argument("--callgraph", "Also keep each call, or only those beneath these functions",
                        hooks.roots, Argument::Count::kRepeatedOrAll),
          glob_argument(
              "--hook-module",
              "Also hook these libraries; by default only the executable and those in its folder",
              hooks.modules),
          glob_argument("--exclude-module", "Do not hook these", hooks.excluded_modules),
          glob_argument("--exclude-function", "Nor these", hooks.excluded_functions),
          glob_argument("--count-only", "Count these functions without timing them",
                        hooks.counted_functions),
          {"--count-tiny", "", "Do the same for short functions without loops or calls",
           set_flag(hooks.count_tiny, true)},
      });
}

}  // namespace

std::vector<Argument> source_arguments(bool& wait_when_full, size_t& ring_bytes,
                                       record::SampleOptions& sampling) {
  return {
      {"--on-full", "drop|wait", "What a thread does when its ring is full; drop by default",
       set_choice(wait_when_full, {{"drop", false}, {"wait", true}})},
      {"--ring-size", "BYTES", "The most that each thread's ring holds; 16M by default",
       set_bytes(ring_bytes, size_t{32} << 10, size_t{1} << 30)},
      {"--no-samples", "", "Take no CPU samples", set_flag(sampling.samples, false)},
      {"--no-switches", "", "Record no context switches", set_flag(sampling.switches, false)},
      {"--sample-rate", "HZ", "Samples a second of CPU time; 1000 by default",
       set_integer(sampling.rate_hz, 1, 20'000)},
      {"--debug-folder", "DIR", "Also look here for debug files; may be repeated",
       add_folder(sampling.debug_folders), Argument::Count::kRepeated},
  };
}

void add_record_arguments(record::Options& options, std::vector<Argument>& arguments) {
  record::SampleOptions& sampling = options.sampling;
  arguments.insert(
      arguments.end(),
      {
          {"--duration", "S", "Stop after S seconds, and end a game started here",
           set_seconds(options.duration_ns, false)},
          {"--keep-running", "", "After --duration, wait for the game instead",
           set_flag(options.keep_running, true)},
          {"--no-blocked-stacks", "", "Take no stacks of blocked threads",
           set_flag(sampling.waits, false)},
          {"--no-page-faults", "", "Take no samples of page faults",
           set_flag(sampling.faults, false)},
          {"--no-file-io", "", "Do not time reads and writes, which takes a preloaded library",
           set_flag(sampling.file_io, false)},
      });
  std::ranges::move(source_arguments(options.wait_when_full, options.ring_bytes, sampling),
                    std::back_inserter(arguments));
  add_flight_arguments(options.flight, arguments);
  add_gpu_arguments(options, arguments);
  add_system_arguments(sampling, arguments);
  add_provider_arguments(options.providers, arguments);
  add_hook_arguments(options.hooks, arguments);
}

Status check_record_arguments(const record::Options& options) {
  const record::HookOptions& hooks = options.hooks;
  if (hooks.wanted() && options.pid != 0) {
    return fail(
        "functions can be hooked only in a game that is started here: give -- COMMAND instead of "
        "--pid");
  }
  if (!hooks.wanted() && hooks != record::HookOptions())
    return fail("add --functions or --callgraph to hook functions");
  const record::FlightOptions& flight = options.flight;
  if (!flight.last_ns && !options.overlay &&
      (flight.slow_frame_ns || flight.most_saves || flight.memory_bytes != 0)) {
    return fail("add --last S to record only the latest seconds");
  }
  if (options.overlay && options.pid != 0) {
    return fail(
        "the overlay can be drawn only in a game that is started here: give -- COMMAND instead of "
        "--pid");
  }
  if (options.overlay && options.gpu.mode == record::GpuMode::kOff)
    return fail("the overlay needs the Vulkan layer and the OpenGL preload: leave out --gpu off");
  return check_gpu_arguments(options);
}

}  // namespace framelens::cli
