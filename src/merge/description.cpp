#include "merge/description.h"

#include "base/clock.h"
#include "capture/rows.h"
#include "merge/row_copier.h"

namespace framelens::merge {
namespace {

using namespace capture;

// Recordings that are started and stopped together still differ by about this much.
constexpr int64_t kTogetherNs = kSecond / 4;

Period period_of(const Input& input) {
  return input.moved(Period{input.start_ns, input.time.last_ns});
}

std::vector<Period> united(std::vector<Period> periods, int64_t margin_ns) {
  std::ranges::sort(periods, {}, &Period::first_ns);
  std::vector<Period> result;
  for (const Period& period : periods) {
    if (result.empty() || !result.back().is_near(period.first_ns, margin_ns)) {
      result.push_back(period);
    }
    result.back().include(period.last_ns);
  }
  return result;
}

void write_info(std::span<const Input> inputs, const Input& last, Batch& batch) {
  const Input& first = inputs.front();
  std::map<std::string, std::string, std::less<>> facts = first.info;
  const auto set = [&](std::string_view key, const auto& value) {
    facts[std::string(key)] = fmt::format("{}", value);
  };
  for (const Input& input : inputs) {
    for (const auto& [key, value] : input.info) {
      const bool names_the_boot = key == info::kBootId || key == info::kPid;
      if (!names_the_boot || input.task_offset == first.task_offset) facts.try_emplace(key, value);
    }
    if (input.text(info::kHooks) == kCallgraphMode) set(info::kHooks, kCallgraphMode);
  }
  set(info::kStartNs, first.moved(first.start_ns));
  if (!last.text(info::kOutcome).empty()) set(info::kOutcome, last.text(info::kOutcome));
  // The result counts as imported only if every input is.
  for (const Input& input : inputs) {
    const auto is_import = [](std::string_view outcome) {
      return outcome.starts_with(info::kImportedAs);
    };
    const auto outcome = facts.find(info::kOutcome);
    if (outcome != facts.end() && is_import(outcome->second) &&
        !is_import(input.text(info::kOutcome)))
      outcome->second = input.text(info::kOutcome);
  }
  if (sample_interval_of(inputs) > 0) set(info::kSampleIntervalNs, sample_interval_of(inputs));
  if (inputs.size() > 1) set(kMergedKey, inputs.size());
  for (const auto& [key, value] : facts) batch.add(InfoRow{key, value});
}

// Whether others recorded the source for all of an input's processes and time.
bool is_made_up_for(const Input& input, std::span<const Input> inputs, std::string_view source) {
  std::map<uint32_t, std::vector<Period>> covered;
  for (const Input& other : inputs) {
    if (!other.recorded(source)) continue;
    for (const auto& [task, first_ns] : other.threads) {
      covered[other.renamed(task.first)].push_back(period_of(other));
    }
  }
  for (auto& [pid, periods] : covered) periods = united(std::move(periods), kTogetherNs);
  return std::ranges::all_of(input.threads, [&](const auto& thread) {
    return std::ranges::any_of(covered[input.renamed(thread.first.first)], [&](const Period& each) {
      return each.is_near(input.moved(thread.second), kTogetherNs) &&
             each.is_near(period_of(input).last_ns, kTogetherNs);
    });
  });
}

void write_source(std::span<const Input> inputs, std::string_view name, Batch& batch) {
  const bool any_on =
      std::ranges::any_of(inputs, [&](const Input& input) { return input.recorded(name); });
  SourceState state = any_on ? SourceState::kOn : SourceState::kOff;
  std::vector<std::string> details;
  for (const Input& input : inputs) {
    const auto found = input.sources.find(name);
    if (found != input.sources.end() && found->second.is_on() == any_on) {
      state = std::max(state, found->second.state);
      details.insert(details.end(), found->second.details.begin(), found->second.details.end());
    }
    const std::string file(file_name_of(input.path));
    if (input.recorded(name) && !input.closed) {
      details.push_back(fmt::format("{} was cut short, so its last moments are missing", file));
    } else if (any_on && !input.recorded(name) && !is_made_up_for(input, inputs, name)) {
      details.push_back(fmt::format("none were recorded in {}", file));
    } else {
      continue;
    }
    state = SourceState::kPartial;
  }
  batch.add(SourceRow{name, state});
  std::set<std::string_view> said;
  for (const std::string& detail : details) {
    if (said.insert(detail).second) batch.add(SourceRow{name, state, detail});
  }
}

void mark_unwatched_threads(std::span<const Input> inputs, Period whole, Batch& batch) {
  struct Coverage {
    int64_t first_ns = INT64_MAX;
    std::vector<Period> watched;
  };
  std::map<Task, Coverage> threads;
  for (const Input& input : inputs) {
    for (const auto& [task, first_ns] : input.threads) {
      Coverage& thread = threads[input.renamed(task)];
      thread.first_ns = std::min(thread.first_ns, input.moved(first_ns));
      if (!input.recorded(source::kSwitches)) continue;
      thread.watched.push_back(input.moved(Period{first_ns, input.time.last_ns}));
    }
  }
  for (const auto& [task, thread] : threads) {
    const auto mark = [&, ids = task](int64_t time_ns) {
      batch.add(SwitchRow{time_ns, ids.first, ids.second, 0, ThreadState::kUnwatched});
    };
    const std::vector<Period> watched = united(thread.watched, 0);
    if (watched.empty() || !watched.front().is_near(thread.first_ns, kMillisecond)) {
      mark(whole.first_ns);
    }
    for (const Period& period : watched) {
      if (period.last_ns < whole.last_ns) mark(period.last_ns);
    }
    batch.flush_if_large();
  }
}

}  // namespace

int64_t describe(std::span<const Input> inputs, const Notes& caveats, Batch& batch) {
  const Input& last = *std::ranges::max_element(
      inputs, {}, [](const Input& input) { return period_of(input).last_ns; });
  const Period whole{period_of(inputs.front()).first_ns, period_of(last).last_ns};
  write_info(inputs, last, batch);

  std::set<std::string_view> names;
  for (const Input& input : inputs) {
    for (const auto& [name, survey] : input.sources) names.insert(name);
  }
  for (const std::string_view name : names) write_source(inputs, name, batch);
  for (const std::string& caveat : caveats) {
    batch.add(SourceRow{source::kFrames, SourceState::kPartial, caveat});
  }
  if (std::ranges::any_of(inputs, [](const Input& in) { return in.recorded(source::kSwitches); })) {
    mark_unwatched_threads(inputs, whole, batch);
  }
  return whole.last_ns;
}

}  // namespace framelens::merge
