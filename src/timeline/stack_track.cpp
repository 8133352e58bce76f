// Turns stacks that were seen at moments into spans: a function lasts while one stack after the
// other has it.
#include "analysis/code_owner.h"
#include "analysis/thread_time.h"
#include "base/clock.h"
#include "base/text.h"
#include "timeline/groups.h"

namespace framelens::timeline {
namespace {

struct SeenStack {
  model::TimeRange time;
  uint32_t stack;
  bool complete;
  bool waiting;
};

// What a span's site stands for.
struct StackSite {
  const model::SourceFrame* frame;
  bool inlined;
};

class StackRows {
 public:
  StackRows(const model::Profile& profile, Track& track) : profile_(profile), track_(track) {}

  int64_t end_ns() const { return end_ns_; }

  // Unless it `follows` the one before, all its functions begin anew.
  void add(const SeenStack& seen, bool follows) {
    const int64_t start_ns = std::max(seen.time.start_ns, end_ns_);
    if (seen.time.end_ns <= start_ns) return;
    const std::vector<uint32_t>& path = path_of(seen);
    size_t kept = 0;
    for (; follows && kept < std::min(path.size(), open_.size()); ++kept) {
      uint32_t& site = open_[kept].second;
      if (sites_[site].frame->function != sites_[path[kept]].frame->function) break;
      // Only a function that was never seen running is shown as waiting.
      if (!seen.waiting && track_.label(site).look == Look::kWaiting) site = path[kept];
    }
    close_from(kept);
    for (; kept < path.size(); ++kept) open_.emplace_back(start_ns, path[kept]);
    if (track_.own_rows.size() < path.size()) track_.own_rows.resize(path.size());
    end_ns_ = seen.time.end_ns;
  }

  std::vector<StackSite> finish() {
    close_from(0);
    return std::move(sites_);
  }

 private:
  void close_from(size_t depth) {
    for (; open_.size() > depth; open_.pop_back())
      track_.own_rows[open_.size() - 1].add(
          {{open_.back().first, end_ns_}, open_.back().second, true});
  }

  uint32_t site_of(StackSite site, bool waiting) {
    const auto [entry, is_new] = site_ids_.try_emplace({site.frame, waiting}, sites_.size());
    if (is_new) {
      sites_.push_back(site);
      track_.label_of_site.push_back(2 * site.frame->function + (waiting ? 1 : 0));
    }
    return entry->second;
  }

  // From the outermost caller inwards. What starts a thread would fill every track's first rows,
  // so it is left out.
  const std::vector<uint32_t>& path_of(const SeenStack& seen) {
    const auto [entry, is_new] =
        paths_.try_emplace(uint64_t{seen.stack} << 1 | (seen.waiting ? 1 : 0));
    if (!is_new) return entry->second;
    std::vector<StackSite> frames;
    profile_.for_each_frame(seen.stack, [&](const model::SourceFrame& frame, bool inlined) {
      frames.push_back({&frame, inlined});
    });
    const auto starts_thread = [&](const StackSite& site) {
      const model::Function& function = profile_.functions[site.frame->function];
      return function.name == "_start" || analysis::is_wrapper(profile_, function) ||
             analysis::owner_of(profile_, function) == analysis::Owner::kRuntime;
    };
    while (seen.complete && frames.size() > 1 && starts_thread(frames.back())) frames.pop_back();
    for (; !frames.empty(); frames.pop_back())
      entry->second.push_back(site_of(frames.back(), seen.waiting));
    return entry->second;
  }

  const model::Profile& profile_;
  Track& track_;
  std::vector<StackSite> sites_;
  std::map<std::pair<const model::SourceFrame*, bool>, uint32_t> site_ids_;
  std::unordered_map<uint64_t, std::vector<uint32_t>> paths_;
  std::vector<std::pair<int64_t, uint32_t>> open_;
  int64_t end_ns_ = 0;
};

}  // namespace

StackTracks::StackTracks(const model::Capture& capture)
    : capture_(capture), labels_(std::make_shared<Labels>()), samples_(capture.threads.size()) {
  for (const model::Function& function : capture.profile.functions) {
    for (const Look look : {Look::kNamed, Look::kWaiting})
      labels_->push_back({std::string(function.name), look});
  }
  for (const model::Sample& sample : capture.profile.samples)
    samples_[sample.thread].push_back(&sample);
}

Track StackTracks::of_thread(uint32_t thread) const {
  const int64_t interval_ns = capture_.sample_interval_ns().value_or(kMillisecond);
  std::vector<SeenStack> seen;
  std::vector<model::TimeRange> ready;
  for (const model::Sample* sample : samples_[thread]) {
    seen.push_back(
        {{std::max(sample->time_ns - interval_ns, capture_.time.start_ns), sample->time_ns},
         sample->stack,
         sample->stack_end == capture::StackEnd::kComplete,
         false});
  }
  analysis::for_each_stretch(
      capture_, capture_.threads[thread], [&](const analysis::Stretch& stretch) {
        using enum analysis::Stretch::State;
        if (stretch.state == kPreempted || stretch.state == kWoken) ready.push_back(stretch.time);
        if (stretch.state != kBlocked || stretch.stack == nullptr) return;
        seen.push_back({stretch.time, stretch.stack->stack,
                        stretch.stack->stack_end == capture::StackEnd::kComplete, true});
      });
  std::ranges::stable_sort(seen, {}, [](const SeenStack& each) { return each.time.end_ns; });

  Track track{.id = "stacks", .name = "Sampled stacks", .usual_rows = 8, .labels = labels_};
  StackRows rows(capture_.profile, track);
  // A wait for a core leaves the stack as it is.
  const analysis::Coverage without_core(analysis::united(std::move(ready)));
  for (const SeenStack& each : seen) {
    const model::TimeRange gap{rows.end_ns(), each.time.start_ns};
    rows.add(each, gap.duration_ns() - without_core.within_ns(gap) <= interval_ns);
  }
  track.describe = [&profile = capture_.profile, sites = rows.finish(), interval_ns](
                       const model::Span& span, Details& details) {
    const auto [frame, inlined] = sites[span.site];
    const model::Function& function = profile.functions[frame->function];
    details.function = function.name;
    details.file = frame->file;
    details.line = frame->line;
    details.add("Parameters", function.parameters);
    details.add("Module", file_name_of(profile.modules[function.module].path));
    if (inlined) details.add("Inlined", "yes");
    details.add("Time", fmt::format("an estimate, from a stack every {} and at waits; it may be "
                                    "several calls",
                                    format_duration(interval_ns)));
  };
  return track;
}

}  // namespace framelens::timeline
