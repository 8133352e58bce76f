// Chrome's trace event format, which many engines and tools write too.
#include <cmath>
#include <set>

#include "convert/v8_profile.h"

namespace framelens::convert {
namespace {

// Processes and threads that have names for ids are numbered from here.
constexpr uint32_t kFirstMadeUpId = 1'000'000'000;

class ChromeTrace {
 public:
  explicit ChromeTrace(capture::Batch& batch) : builder_(batch) {}

  Result<Conversion> read(const Input& input) {
    const auto cut = for_each_trace_event(input, [this](const TraceJson& event) { take(event); });
    if (!cut) return cut.error();
    if (!cut->empty()) builder_.warn(capture::source::kZones, *cut);
    // Threads write their events in blocks, so an end may come before its begin.
    std::ranges::stable_sort(events_, {}, &Event::time_ns);
    const int64_t shift_ns = events_.empty() ? 0 : std::max<int64_t>(-events_[0].time_ns, 0);
    for (Event& event : events_) {
      event.time_ns = std::min(event.time_ns + shift_ns, capture::kMaxTimeNs);
      write(event);
    }
    for (const Begun& begun : begun_) {
      builder_.add_zone(begun.event->thread, *begun.event->name, begun.event->time_ns, begun.end_ns,
                        begun.event->family);
    }
    for (auto& [id, profile] : profiles_) {
      builder_.add(capture::InfoRow{capture::info::kSampleIntervalNs,
                                    std::to_string(profile.write(shift_ns, builder_))});
    }
    std::vector<std::string> kinds;
    kinds.reserve(left_out_.size());
    for (const auto& [kind, count] : left_out_)
      kinds.push_back(fmt::format("{} {}", count_of(count, "event"), kind));
    if (!kinds.empty()) builder_.remark(capture::source::kZones, "left out " + join(kinds, ", "));
    return builder_.finish(input);
  }

 private:
  enum class Kind : uint8_t { kWhole, kBegin, kEnd, kInstant, kCounter };
  struct Event {
    Kind kind{};
    ThreadId thread;
    uint32_t family = 0;  // Asynchronous events of one id, or the frames of one compositor.
    const std::string* name = nullptr;
    int64_t time_ns = 0;
    int64_t duration_ns = 0;
    double value = 0;
  };
  struct Begun {
    const Event* event;
    std::optional<int64_t> end_ns;
  };

  const std::string* keep(std::string name) { return &*names_.insert(std::move(name)).first; }

  uint32_t number_of(const std::string& id) {
    if (id.empty()) return 0;
    if (const auto number = parse_number<uint32_t>(id)) return *number;
    return made_up_.try_emplace(id, kFirstMadeUpId + made_up_.size()).first->second;
  }

  ThreadId thread_of(const TraceJson& event) {
    const std::string pid = text_in(member_of(event, "pid"));
    const std::string tid = text_in(member_of(event, "tid"));
    const ThreadId thread{number_of(pid), number_of(tid)};
    if (made_up_.contains(pid) && processes_.insert(thread.pid).second)
      builder_.name_process(thread.pid, pid);
    if (made_up_.contains(tid) && threads_.insert(thread).second) builder_.name_thread(thread, tid);
    return thread;
  }

  uint32_t family_of(const TraceJson& event, ThreadId thread) {
    const TraceJson& id2 = member_of(event, "id2");
    // A plain id is global in Chrome, and local in the tools that imitate it.
    const std::string key =
        fmt::format("{}\n{}\n{}{}{}", id2.contains("global") ? 0 : thread.pid,
                    text_in(member_of(event, "cat")), text_in(member_of(event, "id")),
                    text_in(member_of(id2, "local")), text_in(member_of(id2, "global")));
    return families_.try_emplace(key, families_.size() + 1).first->second;
  }

  void take(const TraceJson& json) {
    if (json.empty()) return;
    const std::string phase = text_in(member_of(json, "ph"));
    const TraceJson& args = member_of(json, "args");
    Event event{.thread = thread_of(json), .name = keep(text_in(member_of(json, "name")))};
    const auto is = [&](std::string_view phases) {
      return phase.size() == 1 && phases.find(phase[0]) != phases.npos;
    };
    if (is("M")) return take_metadata(event, text_in(member_of(args, "name")));
    if (is("P") && event.name->starts_with("Profile")) {
      V8Profile& profile = profiles_[{event.thread.pid, text_in(member_of(json, "id"))}];
      if (*event.name == "Profile") return profile.start(event.thread, member_of(args, "data"));
      return profile.add_chunk(member_of(args, "data"), builder_);
    }
    if (!is("XBEbeSFiInRC")) {
      ++left_out_[is("stf") ? "of flows" : is("NOD") ? "of objects" : "of other phases"];
      return;
    }
    const auto time_ns = nanoseconds_in(member_of(json, "ts"));
    if (!time_ns) {
      ++left_out_["without a usable ts"];
      return;
    }
    event.time_ns = *time_ns;
    if (is("C")) return take_counters(event, text_in(member_of(json, "id")), args);
    event.kind = is("X")     ? Kind::kWhole
                 : is("BbS") ? Kind::kBegin
                 : is("EeF") ? Kind::kEnd
                             : Kind::kInstant;
    // Chrome gives a zone that has not ended no duration, or -1.
    if (is("X")) event.duration_ns = nanoseconds_in(member_of(json, "dur")).value_or(-1);
    if (event.kind == Kind::kInstant && *event.name == "DrawFrame") {
      auto& windows = windows_[event.thread.pid];
      event.family = windows.try_emplace(text_in(member_of(args, "layerTreeId")), windows.size())
                         .first->second;
    }
    if (is("beSF")) event.family = family_of(json, event.thread);
    events_.push_back(event);
  }

  void take_metadata(const Event& event, const std::string& name) {
    if (*event.name == "process_name") builder_.name_process(event.thread.pid, name);
    if (*event.name == "thread_name") builder_.name_thread(event.thread, name);
  }

  void take_counters(Event event, const std::string& id, const TraceJson& args) {
    const std::string name = id.empty() ? *event.name : fmt::format("{} {}", *event.name, id);
    event.kind = Kind::kCounter;
    for (const auto& [key, value] : args.items()) {
      const TraceJson number =
          value.is_string() ? TraceJson::parse(text_in(value), nullptr, false) : value;
      if (!number.is_number() || !std::isfinite(number.get<double>())) {
        ++left_out_["for a counter's value that is no number"];
        continue;
      }
      event.value = number.get<double>();
      event.name = keep(key == "value" || key == name ? name : fmt::format("{} {}", name, key));
      events_.push_back(event);
    }
  }

  void write(const Event& event) {
    const auto [pid, tid] = event.thread;
    if (event.kind == Kind::kCounter) {
      builder_.add(capture::CounterRow{event.time_ns, pid, *event.name, event.value});
    } else if (event.kind == Kind::kInstant && *event.name == "DrawFrame") {
      builder_.add(capture::FrameRow{event.time_ns, pid, tid, capture::FrameOrigin::kImported,
                                     event.family, frames_[{pid, event.family}]++});
    } else if (event.kind == Kind::kInstant) {
      builder_.add(capture::MarkRow{event.time_ns, pid, tid, *event.name});
    } else if (event.kind == Kind::kWhole) {
      const int64_t end_ns = std::min(event.time_ns + event.duration_ns, capture::kMaxTimeNs);
      builder_.add_zone(event.thread, *event.name, event.time_ns,
                        event.duration_ns >= 0 ? std::optional(end_ns) : std::nullopt);
    } else {
      pair_up(event);
    }
  }

  // An asynchronous zone may end on another thread, and not in the order of the begins.
  void pair_up(const Event& event) {
    const bool is_async = event.family != 0;
    std::vector<size_t>& open =
        open_[{is_async ? ThreadId() : event.thread, event.family,
               is_async ? std::string_view(*event.name) : std::string_view()}];
    if (event.kind == Kind::kBegin) {
      open.push_back(begun_.size());
      begun_.push_back({&event});
    } else if (open.empty()) {
      ++left_out_["for an end without a begin"];
    } else {
      begun_[open.back()].end_ns = event.time_ns;
      open.pop_back();
    }
  }

  Builder builder_;
  std::set<std::string> names_;
  std::map<std::string, uint32_t> made_up_;
  std::set<uint32_t> processes_;  // Those with such ids that have been given their names.
  std::set<ThreadId> threads_;
  std::unordered_map<std::string, uint32_t> families_;
  std::vector<Event> events_;
  std::vector<Begun> begun_;
  std::map<std::tuple<ThreadId, uint32_t, std::string_view>, std::vector<size_t>> open_;
  std::map<uint32_t, std::map<std::string, uint32_t>> windows_;  // By process and layer tree.
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> frames_;
  std::map<std::pair<uint32_t, std::string>, V8Profile> profiles_;
  std::map<std::string_view, int64_t> left_out_;
};

}  // namespace

Importer chrome_json_importer() {
  return {{"chrome-json", "Chrome trace JSON"},
          is_chrome_trace,
          [](const Input& input, capture::Batch& batch) { return ChromeTrace(batch).read(input); }};
}

}  // namespace framelens::convert
