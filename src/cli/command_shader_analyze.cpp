#include <sched.h>

#include <algorithm>
#include <climits>
#include <memory>

#include "analyzer/analyze.h"
#include "analyzer/verdict.h"
#include "cli/analyzer_flags.h"
#include "cli/output.h"
#include "cli/values.h"

namespace framelens::cli {
namespace {

constexpr auto kRepeated = Argument::Count::kRepeated;

struct AnalyzeOptions {
  analyzer::Options run;
  Format format = Format::kText;
  std::optional<size_t> top;
  std::optional<int64_t> time_limit_ns;
  bool list_targets = false;
  bool use_cache = true;
  bool verbose = false;
};

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int list_targets(const AnalyzeOptions& options) {
  const std::array<std::string, 3> formats{"text", "csv", "json"};
  std::vector<std::string> words{"shader", "targets", "--format",
                                 formats.at(static_cast<size_t>(options.format))};
  if (!options.run.driver.mesa.empty()) words.push_back("--mesa=" + options.run.driver.mesa);
  return dispatch(all_commands(), words);
}

int print_run(const analyzer::Run& run, const AnalyzeOptions& options) {
  if (options.format != Format::kText) {
    return print_table(full_table(run, options.top.value_or(0)), options.format);
  }
  if (std::ranges::none_of(run.rows, [](const auto& row) { return row.error.empty(); })) return 0;
  return print_table(
      suits_a_verdict(run) ? verdict_table(run) : short_table(run, options.top.value_or(kTextRows)),
      Format::kText);
}

int run(AnalyzeOptions options) {
  if (options.list_targets) return list_targets(options);
  const analyzer::Settings& settings = options.run.settings;
  if (settings.paths.empty() && !settings.has_stages() && options.run.lists.empty()) {
    return usage_error("shader analyze", "name a shader, a folder or a --list");
  }
  if (!options.use_cache) options.run.cache_folder.clear();
  if (options.time_limit_ns) options.run.driver.time_limit_ns = *options.time_limit_ns;
  const auto outcome = analyze(options.run);
  if (!outcome) return failure(outcome.error());
  const int status = outcome->has_used_stdout ? 0 : print_run(outcome->run, options);
  for (const std::string& warning : outcome->warnings) say("warning: " + warning);
  for (const std::string& error : outcome->errors) say(error);
  if (options.verbose) say(outcome->work_done);
  return outcome->errors.empty() ? status : kFailed;
}

Setter add_path(std::vector<std::string>& paths) {
  return [&paths](const std::string& path) -> Status {
    if (path.empty()) return Error{"it is empty"};
    paths.push_back(path);
    return {};
  };
}

std::vector<Argument> arguments_of(AnalyzeOptions& options) {
  analyzer::Options& run = options.run;
  std::vector<Argument> arguments{
      {"FILE", "FILE", "HLSL, GLSL or SPIR-V; a folder of them; a capture; or @LIST",
       add_path(run.settings.paths), kRepeated},
      {"-c,--chip,--asic", "CHIP",
       "A code name, gfx number or product, or all; steamdeck by default",
       [&run](const std::string& names) { return add_devices(run, names); }, kRepeated},
      {"-l,--list-asics", "", "List the chips, as 'shader targets' does",
       set_flag(options.list_targets, true)},
      {"--list", "FILE", "Shaders, one a line, each with its own flags", add_path(run.lists),
       kRepeated},
      format_argument(options.format),
      {"--top", "N", "The worst N rows, or all with 0; text shows 40",
       set_integer(options.top, 0, INT_MAX)},
  };
  add_flags(arguments, output_flags(run.outputs));
  arguments.insert(arguments.end(),
                   {{"-j,--jobs", "N", "Compile so many at once; one a core by default",
                     set_integer(run.threads, 1, 256)},
                    {"--time-limit", "S", "For each compile; 60 by default",
                     set_seconds(options.time_limit_ns, false)},
                    {"--mesa", "PATH", "Another Mesa's folder or libvulkan_radeon.so",
                     set_text(run.driver.mesa)},
                    {"--cache", "DIR", "Keep results here; ~/.cache/framelens/shaders by default",
                     set_text(run.cache_folder)},
                    {"--cache-size", "BYTES", "The most that the cache holds; 512M by default",
                     set_bytes(run.cache_bytes, size_t{1} << 20, size_t{1} << 40)},
                    {"--no-cache", "", "Compile everything, and keep nothing",
                     set_flag(options.use_cache, false)},
                    {"-v,--verbose", "", "Say how much was compiled, and how much was cached",
                     set_flag(options.verbose, true)}});
  add_flags(arguments, settings_flags(run.settings));
  return arguments;
}

}  // namespace

Command shader_analyze_command() {
  const auto options = std::make_shared<AnalyzeOptions>();
  options->run.threads = usable_cores();
  options->run.cache_folder = analyzer::default_store_folder();
  return {.name = "shader analyze",
          .summary = "Compile shaders for AMD chips, and report registers, occupancy and ISA",
          .footer =
              "A line of a list takes the flags from -s on. The exit status is 1 if a shader "
              "fails or is over budget.\n\n"
              "Examples:\n  framelens shader analyze -c steamdeck lighting.hlsl\n"
              "  framelens shader analyze -c steamdeck game.flens\n"
              "  framelens shader analyze -c Hawaii -f PsExample -s HLSL -p ps_5_0 -a Stats.csv "
              "--isa Isa.txt Example.hlsl\n"
              "  framelens shader analyze --vert sky.vert --frag sky.frag --isa -\n"
              "  framelens shader analyze shaders/ --permute QUALITY=0,1,2 --min-waves 4 "
              "--no-scratch",
          .arguments = arguments_of(*options),
          .run = [options] { return run(*options); }};
}

}  // namespace framelens::cli
