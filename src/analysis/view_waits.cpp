// Time off a core, by where a thread left it and by who ended the wait.
#include <algorithm>
#include <map>

#include "analysis/call_tree.h"
#include "analysis/code_owner.h"
#include "analysis/thread_time.h"
#include "analysis/views.h"
#include "analysis/wakers.h"
#include "base/saturated.h"
#include "base/text.h"

namespace framelens::analysis {
namespace {

using State = Stretch::State;

// Its members are empty where they are unknown.
struct Place {
  auto operator<=>(const Place&) const = default;

  std::string_view function;  // The innermost that is not the C or C++ library's.
  std::string_view call;      // What that called.
  std::string stack;
};

struct Key {
  auto operator<=>(const Key&) const = default;

  uint32_t thread;
  std::string_view state;
  Place place;
  std::string by;
  std::string_view mechanism;
};

struct Total {
  int64_t count = 0;
  int64_t total_ns = 0;
  int64_t max_ns = 0;
  std::optional<int64_t> woken_ns;
};

Place place_of(const model::Profile& profile, const model::SwitchStack& stack) {
  Place place{.stack = spell_stack(profile, stack)};
  profile.for_each_frame(stack.stack, [&](const model::SourceFrame& frame, bool /*inlined*/) {
    const model::Function& function = profile.functions[frame.function];
    if (!place.function.empty()) return;
    (owner_of(profile, function) == Owner::kRuntime ? place.call : place.function) = function.name;
  });
  if (place.function.empty()) std::swap(place.function, place.call);
  return place;
}

std::string_view state_of(const Stretch& stretch) {
  if (stretch.state == State::kPreempted) return "preempted";
  return stretch.detail != nullptr && stretch.detail->uninterruptible ? "uninterruptible"
                                                                      : "blocked";
}

class WaitTotals {
 public:
  explicit WaitTotals(const model::Capture& capture) : capture_(capture), wakers_(capture) {}

  void add(uint32_t thread, const Stretch& stretch, const Coverage& selected) {
    if (stretch.state == State::kRunning || stretch.state == State::kUnknown) return;
    const int64_t length_ns = selected.within_ns(stretch.time);
    const bool begins = stretch.follows_switch && selected.contains(stretch.time.start_ns);
    if (length_ns == 0 && !begins) return;
    Total& total = total_for(thread, stretch);
    if (stretch.state == State::kWoken) {
      total.woken_ns = total.woken_ns.value_or(0) + length_ns;
      return;
    }
    ++total.count;
    add_saturated(total.total_ns, length_ns);
    total.max_ns = std::max(total.max_ns, length_ns);
  }

  std::vector<std::pair<Key, Total>> sorted() const {
    std::vector<std::pair<Key, Total>> all(totals_.begin(), totals_.end());
    std::ranges::stable_sort(all, std::greater(),
                             [](const auto& entry) { return entry.second.total_ns; });
    return all;
  }

 private:
  // Stacks that differ only in their lines are one place. Spelling a stack out is slow, so each
  // combination of ids does it once.
  Total& total_for(uint32_t thread, const Stretch& stretch) {
    const model::Wakeup wakeup = stretch.wakeup != nullptr ? *stretch.wakeup : model::Wakeup{};
    const bool names_next = stretch.state == State::kPreempted && stretch.detail != nullptr;
    const std::string_view name = names_next ? next_thread_of(*stretch.detail) : wakeup.mechanism;
    const int64_t stack = stretch.stack != nullptr ? int64_t{stretch.stack->stack} : -1;
    Total*& total =
        by_ids_[{thread, stack, wakeup.waker_tid, wakeup.cause, state_of(stretch), name}];
    if (total != nullptr) return *total;
    Key key{.thread = thread, .state = state_of(stretch), .mechanism = wakeup.mechanism};
    if (stretch.stack != nullptr) key.place = place_of(capture_.profile, *stretch.stack);
    key.by = names_next ? std::string(name) : wakers_.label_of(wakeup);
    total = &totals_[key];
    return *total;
  }

  const model::Capture& capture_;
  Wakers wakers_;
  std::map<Key, Total> totals_;
  std::map<std::tuple<uint32_t, int64_t, uint32_t, capture::WakeCause, std::string_view,
                      std::string_view>,
           Total*>
      by_ids_;
};

}  // namespace

Table waits_view(const Query& query) {
  const model::Capture& capture = query.capture;
  WaitTotals totals(capture);
  for (uint32_t index = 1; has_switches(capture) && index < capture.threads.size(); ++index) {
    const Coverage selected(query.selection.ranges_of(index));
    for_each_stretch(capture, capture.threads[index],
                     [&](const Stretch& stretch) { totals.add(index, stretch, selected); });
  }
  Table table{.columns = {{"total_ns", Style::kDuration},
                          {"count", Style::kCount},
                          {"max_ns", Style::kDuration},
                          {"woken_ns", Style::kHidden},
                          {"tid", Style::kHidden},
                          {"thread"},
                          {"state"},
                          {"function"},
                          {"call"},
                          {"by"},
                          {"mechanism"},
                          {"stack", Style::kHidden}}};
  for (const auto& [key, total] : totals.sorted()) {
    const model::Thread& thread = capture.threads[key.thread];
    table.rows.push_back({total.total_ns, total.count, total.max_ns, total.woken_ns, thread.tid,
                          thread_label(thread), key.state, text_or_unknown(key.place.function),
                          text_or_unknown(key.place.call), text_or_unknown(key.by),
                          text_or_unknown(key.mechanism), text_or_unknown(key.place.stack)});
  }
  return table;
}

Table wait_tree_view(const Query& query) {
  const model::Capture& capture = query.capture;
  std::map<std::pair<uint32_t, bool>, int64_t> by_stack_ns;
  int64_t without_stack_ns = 0;
  for (uint32_t index = 1; index < capture.threads.size(); ++index) {
    const Coverage selected(query.selection.ranges_of(index));
    for_each_stretch(capture, capture.threads[index], [&](const Stretch& stretch) {
      const int64_t length_ns = selected.within_ns(stretch.time);
      if (stretch.state != State::kBlocked || length_ns == 0) return;
      const model::SwitchStack* stack = stretch.stack;
      add_saturated(
          stack != nullptr
              ? by_stack_ns[{stack->stack, stack->stack_end == capture::StackEnd::kComplete}]
              : without_stack_ns,
          length_ns);
    });
  }
  SelectedSamples weights;
  for (const auto& [stack, length_ns] : by_stack_ns) {
    weights.stacks.push_back({0, stack.first, stack.second, length_ns});
    add_saturated(weights.total, length_ns);
  }
  Table table = call_tree(capture.profile, weights, true, query.request.top);
  for (Column& column : table.columns) {
    if (column.name == "total_samples") column = {"total_ns", Style::kDuration};
    if (column.name == "self_samples") column = {"self_ns", Style::kDuration};
  }
  if (without_stack_ns > 0 && weights.total > 0) {
    table.notes.push_back(fmt::format(
        "{} more has no stack: waits before a thread first ran in the recording, lost stacks, or "
        "waits too short to be seen without --switch-stacks",
        format_duration(without_stack_ns)));
  }
  return table;
}

}  // namespace framelens::analysis
