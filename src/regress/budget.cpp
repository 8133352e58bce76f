#include "regress/budget.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/text_file.h"

namespace framelens::regress {
namespace {

using enum Budget::Of;

constexpr std::array<std::pair<std::string_view, Budget::Of>, 7> kSubjects{
    {{"frame", kFrame},
     {"gpu", kGpu},
     {"zone", kZone},
     {"pass", kPass},
     {"fps", kFps},
     {"hitches", kHitches},
     {"hitch-time", kHitchTime}}};

bool take_statistic(std::string_view word, Budget& budget) {
  if (word == "median") budget.percent = 50;
  if (word == "max") budget.percent = 100;
  if (word.starts_with('p')) budget.percent = parse_quantity(word.substr(1), {{"", 1}});
  return word == "mean" || (budget.percent > 0 && budget.percent <= 100);
}

// "p99", "hitches", "zone" or "zone.p99.9".
Status take_subject(const std::string& words, Budget& budget) {
  const size_t dot = std::min(words.find('.'), words.size());
  const auto* subject = std::ranges::find(kSubjects, words.substr(0, dot),
                                          [](const auto& each) { return each.first; });
  if (subject == kSubjects.end()) {
    if (take_statistic(words, budget)) return {};
    return fail(
        "'{}' cannot have a budget. Choose mean, median, max, a percentile such as p99, fps, "
        "hitches, hitch-time, gpu, zone:NAME or pass:NAME",
        printable(words));
  }
  budget.of = subject->second;
  if (dot == words.size()) return {};
  if (budget.of >= kFps) return fail("{} takes nothing after a dot", subject->first);
  if (!take_statistic(std::string_view(words).substr(dot + 1), budget))
    return fail("after the dot, give mean, median, max or a percentile such as p99");
  return {};
}

Status take_limit(std::string text, Budget& budget) {
  std::erase(text, ' ');
  std::optional<double> limit = parse_quantity(text, {{"", 1}});
  const bool is_time = budget.of != kFps && budget.of != kHitches;
  if (const auto time_ns = parse_frame_time(text); is_time && time_ns)
    limit = static_cast<double>(*time_ns);
  if (is_time && !limit && parse_quantity(text, {{"ms", 1}, {"us", 1}, {"s", 1}}) == 0) limit = 0;
  if (!limit || *limit < 0 || (is_time && *limit != 0 && !parse_frame_time(text))) {
    return fail("'{}' is no limit. Give {}", printable(text),
                is_time ? "a time, such as 16.6ms, 500us or 60fps" : "a number");
  }
  budget.limit = *limit;
  return {};
}

}  // namespace

Result<Budget> parse_budget(std::string_view text) {
  // Names may hold any sign, and limits none.
  const size_t sign = text.find_last_of("=<>");
  if (sign == std::string_view::npos && parse_frame_time(text))
    return parse_budget(fmt::format("max={}", text));
  if (sign == std::string_view::npos)
    return fail(
        "give what is limited and the limit, such as p99=16.6ms, hitches=0 or zone:physics=2ms");
  const size_t start = sign - (text[sign] == '=' && sign > 0 && text[sign - 1] == '<' ? 1 : 0);
  Budget budget{.text = std::string(trimmed(text.substr(0, start)))};
  const size_t colon = budget.text.find(':');
  // A name may end in '>' itself.
  const bool is_floor =
      text[sign] == '>' || (colon == std::string::npos && budget.text.ends_with('>'));
  if (is_floor && text[sign] != '>') budget.text = trimmed(text.substr(0, start - 1));
  if (Status status = take_subject(lower_case(trimmed(budget.text.substr(0, colon))), budget);
      !status)
    return status.error();
  if (colon != std::string::npos)
    budget.name = trimmed(std::string_view(budget.text).substr(colon + 1));
  if ((budget.of == kZone || budget.of == kPass) == budget.name.empty())
    return fail("zone and pass, and nothing else, take a name after a colon: zone:physics=2ms");
  if (budget.of == kFps ? text[start] == '<' : is_floor)
    return fail("fps takes a least value, as in fps>=60, and all else a greatest, as in p99<=20ms");
  if (Status status = take_limit(lower_case(trimmed(text.substr(sign + 1))), budget); !status)
    return status.error();
  return budget;
}

Result<std::vector<Budget>> read_budgets(const std::string& path) {
  const auto text = read_text_file(path);
  if (!text) return text.error();
  std::vector<Budget> budgets;
  size_t number = 0;
  for (std::string_view line : split(*text, '\n')) {
    ++number;
    line = trimmed(line);
    if (line.empty() || line.starts_with('#')) continue;
    // A comment may follow the limit. Before that, # is part of a name.
    for (size_t hash = line.find('#'); hash != std::string_view::npos;
         hash = line.find('#', hash + 1)) {
      if (line.substr(0, hash).find_first_of("=<>") != std::string_view::npos &&
          parse_budget(line.substr(0, hash)))
        line = line.substr(0, hash);
    }
    auto budget = parse_budget(line);
    if (!budget) return fail("{}:{}: {}.", printable(path), number, budget.error().message);
    budgets.push_back(std::move(*budget));
  }
  if (budgets.empty())
    return fail("{} holds no budget. Write one a line, such as p99=16.6ms.", printable(path));
  return budgets;
}

}  // namespace framelens::regress
