#include "record/gpu/self_test.h"

#include <poll.h>

#include "base/clock.h"
#include "base/text.h"
#include "record/game_process.h"
#include "record/gpu/self_test_judge.h"
#include "record/gpu/self_test_run.h"
#include "record/gpu/trust_cache.h"

namespace framelens::record {
namespace {

using selftest::kSequences;

// What noise leaves open is tried again, with more rounds.
constexpr std::array kRoundsOfAttempts{8, 24, 48, 48, 48};
constexpr int64_t kTimeLimitNs = 60 * kSecond;

size_t check_of(const selftest::Sequence& sequence) {
  return std::ranges::find(kCheckNames, sequence.check) - kCheckNames.begin();
}

// Counting draws adds queries, which must not be there when passes are judged.
bool needs_draw_counts(const selftest::Sequence& sequence) {
  return sequence.shape == selftest::Shape::kOnePass && !sequence.labelled;
}

class SelfTest {
 public:
  SelfTest(const Driver& driver, SelfTestOptions options, const SelfTestConsole& console)
      : driver_(driver), options_(options), console_(console), cache_(current_environment()) {}

  SelfTestReport run() {
    std::optional<UniqueFd> lock;
    while (!(lock = cache_.try_lock())) {
      if (options_.stored == Stored::kUse) report_.results = cache_.load(driver_.key);
      if (report_.results.is_complete()) return report_;
      console_.show("waiting for another GPU self-test to end (Ctrl-C stops)");
      report_.tested = may_go_on("another one was running all the time: try 'framelens doctor'");
      if (!report_.tested) return report_;
      poll(nullptr, 0, 100);
    }
    if (options_.stored == Stored::kUse) report_.results = cache_.load(driver_.key);
    const SelfTestResults before = report_.results;
    start_ns_ = now_ns();
    report_.tested = attempt_until_complete();
    if (report_.results != before) report_.stored = cache_.store(driver_.key, report_.results);
    return report_;
  }

 private:
  Status may_go_on(std::string_view when_too_long) {
    report_.interrupted = report_.interrupted || console_.interrupted();
    if (report_.interrupted) return fail("it was interrupted: run 'framelens doctor'");
    return now_ns() - start_ns_ > kTimeLimitNs ? Error{std::string(when_too_long)} : Status();
  }

  Status attempt_until_complete() {
    for (const int rounds : kRoundsOfAttempts) {
      for (const bool isolated : {false, true}) {
        for (const bool counts_draws : {false, true}) {
          if (rounds > kRoundsOfAttempts[0] && now_ns() - start_ns_ > options_.time_for_retries_ns)
            return {};
          if (Status status = attempt({isolated, counts_draws, rounds}); !status) return status;
        }
      }
    }
    return {};
  }

  Status attempt(RunPlan plan) {
    auto& of_sequences = of_sequences_[plan.isolated];
    auto& of_checks = report_.results.outcomes[plan.isolated];
    std::vector<size_t> open;
    for (size_t i = 0; i < kSequences.size(); ++i) {
      if (needs_draw_counts(kSequences[i]) == plan.counts_draws &&
          of_sequences[i].verdict == Verdict::kOpen &&
          of_checks[check_of(kSequences[i])].verdict == Verdict::kOpen) {
        open.push_back(i);
        plan.sequences.push_back(kSequences[i]);
      }
    }
    if (open.empty()) return {};

    console_.show(fmt::format("testing the timestamps of a GPU driver (Ctrl-C stops): {}",
                              printable(driver_.key)));
    const auto run = SelfTestRun::record(driver_, plan, [this] {
      return may_go_on(
          "it did not end within a minute: try a newer driver, or pass --no-self-test");
    });
    if (!run) return run.error();
    if (Status status = run->check_timed(); !status) return status;
    for (const size_t i : open) of_sequences[i] = run->judge(kSequences[i]);
    for (const size_t i : open) {
      std::vector<Outcome> evidence;
      for (size_t j = 0; j < kSequences.size(); ++j) {
        if (kSequences[j].check == kSequences[i].check) evidence.push_back(of_sequences[j]);
      }
      of_checks[check_of(kSequences[i])] = combine(evidence);
    }
    return {};
  }

  const Driver& driver_;
  SelfTestOptions options_;
  const SelfTestConsole& console_;
  TrustCache cache_;
  int64_t start_ns_ = now_ns();
  std::array<std::array<Outcome, kSequences.size()>, kModeNames.size()> of_sequences_;
  SelfTestReport report_;
};

}  // namespace

SelfTestReport run_self_test(const Driver& driver, SelfTestOptions options,
                             const SelfTestConsole& console) {
  return SelfTest(driver, options, console).run();
}

}  // namespace framelens::record
