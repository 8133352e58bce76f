#include "record/gpu/self_test_run.h"

#include <cstring>

#include "base/text.h"
#include "record/gpu/self_test_judge.h"

namespace framelens::record {
namespace {

using capture::GpuKind;
using selftest::kPieces;
using selftest::Sequence;
using selftest::Shape;
using selftest::Work;

Error explain_end(const SelfTestProcess& process) {
  if (process.exit_status > 128) {
    return fail("the driver crashed it ({}): try a newer driver, or pass --no-self-test",
                strsignal(process.exit_status - 128));
  }
  return fail("it ended early, with status {} ({}): try 'framelens doctor'", process.exit_status,
              shorten(printable(process.messages.substr(0, process.messages.find('\n'))), 200));
}

GpuKind kind_of(const Sequence& sequence, size_t piece) {
  if (sequence.labelled) return GpuKind::kLabel;
  if (sequence.shape == Shape::kOnePass) return GpuKind::kDraw;
  constexpr std::array kKinds{GpuKind::kPass, GpuKind::kDispatch, GpuKind::kTransfer};
  return kKinds[static_cast<size_t>(sequence.pieces[piece])];
}

}  // namespace

Result<SelfTestRun> SelfTestRun::record(const Driver& driver, const RunPlan& plan,
                                        const SelfTestProcess::MayGoOn& may_go_on) {
  SelfTestRun run;
  run.is_gl_ = driver.api == capture::GpuApi::kGl;
  std::vector<std::string> arguments{run.is_gl_ ? "opengl" : "vulkan", driver.key,
                                     std::to_string(plan.rounds)};
  for (const Sequence& sequence : plan.sequences) arguments.emplace_back(sequence.name);
  const auto process =
      SelfTestProcess::run({"--gpu", std::string(kModeNames[plan.isolated]), "--gpu-counts",
                            plan.counts_draws ? "draws" : "passes"},
                           arguments, driver.variables, may_go_on);
  if (!process) return process.error();
  if (const Status status = run.read_lines(process->output); !status) return status.error();
  if (!run.done_) return explain_end(*process);
  auto capture = model::load(process->capture_path(), model::Spans::kTotalsOnly);
  if (!capture) return explain_end(*process);
  run.capture_ = std::move(*capture);
  return run;
}

// Drivers print lines of their own, which are passed over.
Status SelfTestRun::read_lines(std::string_view output) {
  namespace line = selftest::line;
  for (const std::string_view text : split(output, '\n')) {
    std::vector<std::string_view> fields = split(text, '\t');
    fields.resize(4);
    const auto integer = [&](size_t i) { return parse_number<int64_t>(fields[i]).value_or(0); };
    const auto number = [&](size_t i) { return static_cast<double>(integer(i)); };
    const std::string_view word = fields[0];
    if (word == line::kError) return Error{printable(fields[1])};
    if (word == line::kDone) {
      done_ = true;
    } else if (word == line::kDriver) {
      driver_key_ = fields[1];
      device_ = printable(fields[2]);
    } else if (word == line::kLacks) {
      lacking_.insert(static_cast<Work>(integer(1)));
    } else if (word == line::kFragments) {
      fragments_in_a_unit_ = number(1);
    } else if (word == line::kLatency) {
      latencies_ns_.insert(std::ranges::lower_bound(latencies_ns_, number(1)), number(1));
    } else if (word == line::kAlone) {
      alone_ns_[{static_cast<Work>(integer(1)), integer(2)}].push_back(number(3));
    }
  }
  return {};
}

// Zink's work is there twice, as OpenGL's and as Vulkan's.
bool SelfTestRun::is_of_driver(const model::GpuSpan& span) const {
  return (capture_.gpu.queues[span.queue].api == capture::GpuApi::kGl) == is_gl_;
}

bool SelfTestRun::ran_on_zink() const {
  return std::ranges::count(capture_.gpu.queues, capture::GpuApi::kZink, &model::GpuQueue::api) > 0;
}

Status SelfTestRun::check_timed() const {
  for (const model::GpuSpan& span : capture_.gpu.spans) {
    if (is_of_driver(span) && !span.has(capture::gpu_flag::kUntimed)) return {};
  }
  const std::string_view part = is_gl_ ? "OpenGL preload" : "Vulkan layer";
  const auto source = capture_.sources.find(capture::source::kGpu);
  if (source != capture_.sources.end() && !source->second.details.empty()) {
    return fail("the {} timed no work: {}", part, printable(source->second.details[0]));
  }
  return fail("the {} timed no work: see that no FRAMELENS_NO_ variable turns it off", part);
}

std::vector<const model::GpuSpan*> SelfTestRun::spans_of(const Sequence& sequence,
                                                         size_t piece) const {
  // Submits have no names, and are counted from the one that holds the first piece.
  const bool wants_submits = sequence.shape == Shape::kSubmits;
  const std::string name = sequence.name_of(wants_submits ? 0 : piece);
  const GpuKind kind = kind_of(sequence, wants_submits ? 0 : piece);
  std::vector<const model::GpuSpan*> spans;
  std::set<uint64_t> submits;
  for (const model::GpuSpan& span : capture_.gpu.spans) {
    const bool named = span.name.find(name) != name.npos || span.labels.find(name) != name.npos;
    if (span.kind != kind || !named || !is_of_driver(span)) continue;
    spans.push_back(&span);
    submits.insert(span.submit + piece);
  }
  if (!wants_submits) return spans;
  spans.clear();
  for (const model::GpuSpan& span : capture_.gpu.spans) {
    if (span.kind == GpuKind::kSubmit && submits.contains(span.submit)) spans.push_back(&span);
  }
  return spans;
}

double SelfTestRun::floor_of(Work work, size_t piece) const {
  double unit_ns = INFINITY;
  for (size_t i = 0; i < kPieces; ++i) {
    const auto alone = alone_ns_.find({work, i});
    if (alone == alone_ns_.end()) continue;
    unit_ns = std::min(unit_ns,
                       (std::ranges::min(alone->second) - latencies_ns_[0]) / selftest::kUnits[i]);
  }
  return unit_ns * selftest::kUnits[piece];
}

Outcome SelfTestRun::judge(const Sequence& sequence) const {
  std::array<PieceTimes, kPieces> times;
  std::array<std::vector<double>, kPieces> counts;
  for (size_t i = 0; i < kPieces; ++i) {
    if (lacking_.contains(sequence.pieces[i])) return {Verdict::kUnmeasured};
    for (const model::GpuSpan* span : spans_of(sequence, i)) {
      const uint64_t count =
          span->counts[static_cast<size_t>(capture::GpuCount::kFragmentInvocations)];
      if (count != 0) counts[i].push_back(static_cast<double>(count - 1));
      if (span->has(capture::gpu_flag::kUntimed)) continue;
      times[i].reported_ns.push_back(static_cast<double>(span->time.end_ns - span->time.start_ns));
    }
    const auto alone = alone_ns_.find({sequence.pieces[i], i});
    if (alone == alone_ns_.end() || latencies_ns_.empty()) return {};
    for (const double time_ns : alone->second)
      times[i].alone_ns.push_back(time_ns - latencies_ns_[0]);
    times[i].floor_ns = floor_of(sequence.pieces[i], i);
  }
  if (sequence.is_counted()) {
    return judge_counts(counts, fragments_in_a_unit_);
  }
  return judge_times(times, {latencies_ns_[0], latencies_ns_[latencies_ns_.size() * 3 / 4]});
}

}  // namespace framelens::record
