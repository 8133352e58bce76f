#include <algorithm>
#include <memory>

#include "analysis/render.h"
#include "cli/output.h"
#include "cli/values.h"
#include "shader/core/occupancy.h"

namespace framelens::cli {
namespace {

using analysis::Style;
using analysis::Table;

constexpr std::string_view kName = "shader occupancy";

struct OccupancyOptions {
  std::vector<const shader::Chip*> chips;
  shader::Demand demand;
  std::optional<shader::Stage> stage;
  std::optional<size_t> lds_bytes;
  Format format = Format::kText;
  bool steps = false;
};

struct Answer {
  const shader::Chip* chip;
  shader::Occupancy occupancy;
};

Table answers_table(const std::vector<Answer>& answers, const shader::Demand& demand) {
  Table table{.columns = {{"device"},
                          {"stage"},
                          {"wave_size"},
                          {"waves_per_simd"},
                          {"mean_waves_per_simd"},
                          {"max_waves_per_simd"},
                          {"groups"},
                          {"limiter"},
                          {"vgprs_allocated"},
                          {"sgprs_allocated"},
                          {"lds_allocated_bytes"},
                          {"next_step"}},
              .view = kName};
  for (const auto& [chip, occupancy] : answers) {
    table.rows.push_back(
        {chip->name, name_of(demand.stage), demand.wave_size, occupancy.waves_per_simd,
         occupancy.mean_waves_per_simd, occupancy.max_waves_per_simd, occupancy.groups,
         name_of(occupancy.limiter), occupancy.vgprs_allocated, occupancy.sgprs_allocated,
         occupancy.lds_allocated, analysis::text_or_unknown(occupancy.next_step)});
  }
  return table;
}

Table steps_table(std::span<const Answer> answers, const shader::Demand& demand) {
  Table table{.columns = {{"device"},
                          {"waves_per_simd"},
                          {"max_vgprs"},
                          {"max_sgprs"},
                          {"max_lds_bytes", Style::kCount},
                          {"current"}},
              .view = "shader occupancy steps"};
  for (const auto& [chip, occupancy] : answers) {
    for (const shader::OccupancyStep& step : occupancy_steps(*chip, demand)) {
      table.rows.push_back({chip->name, step.waves_per_simd, step.vgprs, step.sgprs, step.lds_bytes,
                            step.waves_per_simd == occupancy.waves_per_simd});
    }
  }
  return table;
}

std::string verdict_of(const Answer& answer, const shader::Demand& demand) {
  constexpr std::array<std::string_view, 5> kCauses{"", ", limited by VGPRs", ", limited by SGPRs",
                                                    ", limited by LDS",
                                                    ", limited by the size of a group"};
  const auto& [chip, occupancy] = answer;
  std::string text =
      fmt::format("{} ({}, wave{}): {} of {} waves per SIMD{}.\n", chip->name, chip->gfx,
                  demand.wave_size, occupancy.waves_per_simd, occupancy.max_waves_per_simd,
                  kCauses.at(static_cast<size_t>(occupancy.limiter)));
  if (!occupancy.next_step.empty()) text += occupancy.next_step + ".\n";
  if (occupancy.mean_waves_per_simd < occupancy.waves_per_simd) {
    text += fmt::format("A {} holds {}, so its SIMDs average {} waves.\n",
                        chip->is_rdna() ? "WGP" : "CU", count_of(occupancy.groups, "group"),
                        occupancy.mean_waves_per_simd);
  }
  if (demand.lds_bytes > 0 && !demand.threads) {
    text += "Without --threads, a group is taken to be one wave.\n";
  }
  return text;
}

int print_text(const std::vector<Answer>& answers, const shader::Demand& demand) {
  std::vector<std::string> parts;
  for (const Answer& answer : answers) {
    Table steps = steps_table({&answer, 1}, demand);
    steps.columns.front().style = Style::kHidden;
    if (answer.chip->is_rdna()) steps.columns[3].style = Style::kHidden;
    for (std::vector<analysis::Cell>& row : steps.rows) row.back() = row.back() == true ? "<" : "";
    parts.push_back(verdict_of(answer, demand) + "\n" + render_text(steps, std::nullopt));
  }
  return print_result(join(parts, "\n"));
}

int run(const OccupancyOptions& options) {
  if (options.chips.empty()) return usage_error(kName, "name a chip, as in -c steamdeck");
  shader::Demand demand = options.demand;
  if (options.lds_bytes) demand.lds_bytes = static_cast<int>(*options.lds_bytes);
  demand.stage =
      options.stage.value_or(demand.pixel_inputs ? shader::Stage::kPixel : shader::Stage::kCompute);
  if (demand.pixel_inputs && demand.stage != shader::Stage::kPixel) {
    return usage_error(kName, "--pixel-inputs is for --stage pixel");
  }
  if (demand.threads && demand.stage == shader::Stage::kPixel) {
    return usage_error(kName, "a pixel shader has no groups: leave out --threads");
  }
  std::vector<Answer> answers;
  for (const shader::Chip* chip : options.chips) {
    const Result<shader::Occupancy> occupancy = occupancy_of(*chip, demand);
    if (!occupancy) return failure(occupancy.error());
    answers.push_back({chip, *occupancy});
  }
  if (options.steps) return print_table(steps_table(answers, demand), options.format);
  if (options.format == Format::kText) return print_text(answers, demand);
  Table table = answers_table(answers, demand);
  if (demand.lds_bytes > 0 && !demand.threads) {
    table.notes.emplace_back("Without --threads, a group is taken to be one wave.");
  }
  return print_table(table, options.format);
}

Setter add_chip(std::vector<const shader::Chip*>& chips) {
  return [&chips](const std::string& name) -> Status {
    const Result<const shader::Chip*> chip = shader::find_chip(name);
    if (!chip) return chip.error();
    if (std::ranges::count(chips, *chip) == 0) chips.push_back(*chip);
    return {};
  };
}

Setter set_count(std::optional<int>& target, int least, int most) {
  return [&target, least, most](const std::string& text) {
    return set_integer(target.emplace(), least, most)(text);
  };
}

Setter set_lds(std::optional<size_t>& target) {
  return [&target](const std::string& text) {
    return set_bytes(target.emplace(), 0, size_t{64} << 10)(text);
  };
}

Setter set_stage(std::optional<shader::Stage>& target) {
  std::vector<std::pair<std::string, std::optional<shader::Stage>>> choices;
  choices.reserve(shader::kStageNames.size());
  for (const std::string_view name : shader::kStageNames) {
    choices.emplace_back(name, static_cast<shader::Stage>(choices.size()));
  }
  return set_choice(target, choices);
}

}  // namespace

Command shader_occupancy_command() {
  const auto options = std::make_shared<OccupancyOptions>();
  shader::Demand& demand = options->demand;
  return {
      .name = std::string(kName),
      .summary = "Work out waves per SIMD from registers, LDS and the size of a group",
      .footer =
          "A value that is left out does not limit.\n\n"
          "Examples:\n  framelens shader occupancy -c Hawaii --vgprs 68\n"
          "  framelens shader occupancy -c steamdeck --vgprs 40 --lds 16K --threads 256",
      .arguments =
          {{"-c,--chip,--asic", "CHIP", "A code name, gfx number or product; may be repeated",
            add_chip(options->chips), Argument::Count::kRepeated},
           {"--vgprs", "N", "VGPRs of a wave", set_count(demand.vgprs, 0, 264)},
           {"--sgprs", "N", "SGPRs of a wave, counting VCC's two", set_count(demand.sgprs, 0, 128)},
           {"--lds", "BYTES", "LDS of a group, as in 8192 or 8K", set_lds(options->lds_bytes)},
           {"--threads", "N", "Threads in a group",
            set_count(demand.threads, 1, shader::kMaxGroupThreads)},
           {"--wave-size", "32|64", "Threads in a wave (default 64)",
            set_choice(demand.wave_size, {{"32", 32}, {"64", 64}})},
           {"--stage", "STAGE", "The kind of shader (default compute)", set_stage(options->stage)},
           {"--pixel-inputs", "N", "Interpolated inputs of a pixel shader",
            set_count(demand.pixel_inputs, 0, 32)},
           {"--cu-mode", "", "On RDNA, keep a group in one CU, as Mesa 26 does if it uses LDS",
            set_flag(demand.cu_mode, true)},
           {"--steps", "", "Print the table of steps alone, in any format",
            set_flag(options->steps, true)},
           format_argument(options->format)},
      .run = [options] { return run(*options); }};
}

}  // namespace framelens::cli
