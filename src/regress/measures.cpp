#include "regress/measures.h"

#include "analysis/code_owner.h"
#include "analysis/frame_stats.h"
#include "analysis/function_totals.h"
#include "analysis/gpu_totals.h"
#include "analysis/hitches/activity.h"
#include "analysis/hitches/slow_frames.h"
#include "analysis/sample_counts.h"
#include "analysis/source_status.h"
#include "analysis/zone_totals.h"
#include "base/text.h"

namespace framelens::regress {
namespace {

constexpr size_t kMostBatches = 20;
constexpr size_t kFewestBatches = 5;
constexpr size_t kFewestBatchFrames = 4;

class Measurer {
 public:
  Measurer(const analysis::Query& query, std::vector<size_t> indexes)
      : query_(query), capture_(query.capture), indexes_(std::move(indexes)) {
    measures_.frames = indexes_.size();
    measures_.batches = std::min(kMostBatches, indexes_.size() / kFewestBatchFrames);
  }

  Measures run() {
    for (batch_ = 0; batch_ < measures_.batches; ++batch_) {
      const auto part =
          std::span(indexes_).subspan(first_of(batch_), first_of(batch_ + 1) - first_of(batch_));
      batch_frames_ = static_cast<double>(part.size());
      query_.selection.time = {query_.frames[part.front()].time.start_ns,
                               query_.frames[part.back()].time.end_ns};
      for (const size_t index : part)
        add({Topic::kFrame, "mean"}, query_.frames[index].time.duration_ns());
      add_zones_and_calls();
      add_passes();
      add_functions();
    }
    add_percentile("median", 50);
    add_percentile("p95", 95);
    add_percentile("p99", 99);
    return std::move(measures_);
  }

 private:
  size_t first_of(size_t batch) const { return batch * indexes_.size() / measures_.batches; }

  void add(const Subject& subject, int64_t time_ns) {
    Measure& measure = measures_.by_subject[subject];
    measure.batches.resize(measures_.batches);
    measure.batches[batch_] += static_cast<double>(time_ns) / batch_frames_;
    measure.value += static_cast<double>(time_ns) / static_cast<double>(indexes_.size());
  }

  void add_zones_and_calls() {
    for (const analysis::ZoneTotal& zone : zone_totals(capture_, query_.selection)) {
      const analysis::CauseKind kind = analysis::kind_of_call(*zone.site);
      const bool is_wait =
          kind == analysis::CauseKind::kGpu || kind == analysis::CauseKind::kPresent;
      add({is_wait ? Topic::kWait : Topic::kZone, std::string(zone.site->name)}, zone.self_ns);
    }
    for (const analysis::FunctionTotal& total : function_totals(capture_, query_.selection)) {
      add({Topic::kCall, std::string(capture_.calls.functions[total.hook_function].name)},
          total.net_self_ns());
    }
  }

  void add_passes() {
    using enum capture::GpuKind;
    for (const analysis::GpuTotal& total : gpu_totals(query_, analysis::GpuGrouping::kName)) {
      if (total.kind == kDraw || total.total_ns == 0) continue;
      const Subject subject{total.kind == kSubmit  ? Topic::kQueue
                            : total.kind == kLabel ? Topic::kLabel
                                                   : Topic::kPass,
                            total.name};
      add(subject, total.total_ns);
      if (total.doubts.reliable() == false) measures_.unreliable.insert(subject);
    }
  }

  // Addresses differ from build to build, so code without names is summed by module.
  void add_functions() {
    const model::Profile& profile = capture_.profile;
    const int64_t interval_ns = capture_.sample_interval_ns().value_or(0);
    const analysis::SelectedSamples samples = analysis::select_samples(profile, query_.selection);
    for (const analysis::CodeCount& count :
         count_code(profile, samples, analysis::SampleGrouping::kFunction)) {
      const model::Function& function = profile.functions[count.code.function];
      if (count.self == 0 || interval_ns <= 0) continue;
      add({Topic::kFunction,
           analysis::is_nameless(function)
               ? fmt::format("[{}]", file_name_of(profile.modules[function.module].path))
               : std::string(function.name)},
          count.self * interval_ns);
    }
  }

  // A batch is too short to have a high percentile of its own. The jackknife gives each the value
  // that it adds to the whole.
  void add_percentile(const std::string& name, double percent) {
    const auto without = [&](size_t from, size_t to) {
      std::vector<int64_t> durations_ns;
      for (size_t i = 0; i < indexes_.size(); ++i) {
        if (i < from || i >= to)
          durations_ns.push_back(query_.frames[indexes_[i]].time.duration_ns());
      }
      return static_cast<double>(percentile(durations_ns, percent));
    };
    Measure& measure = measures_.by_subject[{Topic::kFrame, name}];
    measure.value = without(0, 0);
    // A tail that lies in a few batches may be one disturbance, however sharp it is.
    std::set<size_t> batches;
    for (size_t i = 0; i < indexes_.size(); ++i) {
      if (static_cast<double>(query_.frames[indexes_[i]].time.duration_ns()) >= measure.value)
        batches.insert(i * measures_.batches / indexes_.size());
    }
    const double tail_ns = measure.value - measures_.by_subject[{Topic::kFrame, "median"}].value;
    measure.least_variance = tail_ns * tail_ns / static_cast<double>(batches.size());
    for (size_t batch = 0; batch < measures_.batches; ++batch) {
      measure.batches.push_back(
          measure.value + static_cast<double>(measures_.batches - 1) *
                              (measure.value - without(first_of(batch), first_of(batch + 1))));
    }
  }

  analysis::Query query_;  // Narrowed to the batch at hand.
  const model::Capture& capture_;
  std::vector<size_t> indexes_;
  Measures measures_;
  size_t batch_ = 0;
  double batch_frames_ = 1;
};

}  // namespace

Result<Measures> measure(const analysis::Query& query) {
  const auto stats = analysis::frame_stats(query);
  if (!stats || stats->indexes.size() < kFewestBatches * kFewestBatchFrames) {
    return fail(
        "it has {} after start-up, and a comparison needs {}. Record for longer, or select more.",
        count_of(stats ? std::ssize(stats->indexes) : 0, "frame"),
        kFewestBatches * kFewestBatchFrames);
  }
  Measures measures = Measurer(query, stats->indexes).run();
  const analysis::SlowFrames slow_frames(query.frames, std::nullopt);
  measures.hitches = std::ranges::count_if(slow_frames.hitches(), [&](const auto& frame) {
    return query.selects(query.frames[frame.index]);
  });
  measures.doubts = query.capture.problems;
  for (const analysis::SourceStatus& status : analysis::source_statuses(query.capture)) {
    if (status.lost > 0)
      measures.doubts.push_back(fmt::format("{}: {}", status.name, join(status.warnings, "; ")));
  }
  return measures;
}

}  // namespace framelens::regress
