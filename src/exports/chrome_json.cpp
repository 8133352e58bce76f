// Chrome's trace event format. Its only tracks are threads, so all others become made-up ones.
#include <set>

#include "analysis/render.h"
#include "exports/trace.h"
#include "exports/writers.h"

namespace framelens::exports {
namespace {

// Above the ids of Linux.
constexpr uint64_t kFirstSpareId = 5'000'000;

std::string json_text(std::string_view text) { return analysis::render_json(analysis::Cell(text)); }

std::string microseconds(int64_t time_ns) {
  return fmt::format("{}{}.{:03}", time_ns < 0 ? "-" : "", std::abs(time_ns) / 1000,
                     std::abs(time_ns) % 1000);
}

class ChromeSink final : public TraceSink {
 public:
  ChromeSink(const model::Capture& capture, Output& output) : capture_(capture), output_(output) {}

  void track(const TraceTrack& track) override {
    if (std::exchange(group_, &track.group) != &track.group) group_pid_ = kFirstSpareId + track.id;
    const model::Thread* thread = track.thread;
    const uint64_t pid = thread != nullptr ? thread->pid : group_pid_;
    const uint64_t tid = track.is_threads_own ? track.group.tid : kFirstSpareId + track.id;
    places_.push_back(fmt::format(R"("pid":{},"tid":{})", pid, tid));
    counter_name_ = json_text(track.name);
    if (named_pids_.insert(pid).second) {
      const auto process = capture_.processes.find(static_cast<uint32_t>(pid));
      add_name(track.id, "process_name",
               process != capture_.processes.end() ? process->second.name : track.group.name);
    }
    if (track.is_counter) return;
    add_name(track.id, "thread_name",
             track.is_threads_own ? track.group.name
             : thread != nullptr
                 ? fmt::format("{} ({}): {}", track.group.name, thread->tid, track.name)
                 : std::string(track.name));
  }

  void begin(uint64_t track, const model::Span& span, const timeline::Label& label,
             const timeline::Details& details) override {
    add(track, span.time.start_ns, name_of(label),
        (span.finished ? R"("ph":"X","dur":)" + microseconds(span.time.duration_ns())
                       : R"("ph":"B")") +
            arguments_of(details));
  }
  void end(uint64_t /*track*/, int64_t /*time_ns*/) override {}
  void instant(uint64_t track, int64_t time_ns, const timeline::Label& label,
               const timeline::Details& details) override {
    add(track, time_ns, name_of(label), R"("ph":"i","s":"t")" + arguments_of(details));
  }
  void value(uint64_t track, int64_t time_ns, double value) override {
    add(track, time_ns, counter_name_, fmt::format(R"("ph":"C","args":{{"value":{}}})", value));
  }

 private:
  static std::string arguments_of(const timeline::Details& details) {
    std::string text;
    for (const auto& [name, value] : details.facts)
      text += fmt::format("{}{}:{}", text.empty() ? R"(,"args":{)" : ",", json_text(name),
                          json_text(value));
    return text.empty() ? text : text + '}';
  }

  const std::string& name_of(const timeline::Label& label) {
    std::string& name = names_[&label];
    return name.empty() ? name = json_text(label.text) : name;
  }

  void add_name(uint64_t track, std::string_view kind, std::string_view name) {
    add(track, capture_.time.start_ns, json_text(kind),
        fmt::format(R"("ph":"M","args":{{"name":{}}})", json_text(name)));
  }

  void add(uint64_t track, int64_t time_ns, std::string_view name, std::string_view rest) {
    output_.add(fmt::format(R"({}{{"name":{},"cat":"framelens",{},"ts":{},{}}})",
                            std::exchange(separator_, ",\n"), name, places_[track - 1],
                            microseconds(time_ns - capture_.time.start_ns), rest));
  }

  const model::Capture& capture_;
  Output& output_;
  std::string_view separator_ = "\n";
  const timeline::Group* group_ = nullptr;
  uint64_t group_pid_ = 0;
  std::string counter_name_;
  std::vector<std::string> places_;  // By track.
  std::set<uint64_t> named_pids_;
  std::unordered_map<const timeline::Label*, std::string> names_;
};

}  // namespace

Result<std::string> write_chrome_json(const Job& job, Output& output) {
  output.add(R"({"displayTimeUnit":"ns","traceEvents":[)");
  ChromeSink sink(job.query.capture, output);
  std::string what = walk_trace(job.query, sink);
  output.add("\n]}\n");
  return what;
}

}  // namespace framelens::exports
