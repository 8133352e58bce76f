// The text of 'perf script': for each sample a line, and beneath it a line for each of its frames.
#include <re2/re2.h>

#include "binary/demangle.h"
#include "convert/builder.h"

namespace framelens::convert {
namespace {

struct PerfHead {
  std::string command;
  std::optional<uint32_t> pid;
  uint32_t tid = 0;
  uint32_t cpu = 0;
  int64_t time_ns = 0;
  int64_t period = 0;
  std::string event;
  std::string rest;  // The only frame of a sample without a stack, or a tracepoint's fields.
};

std::optional<PerfHead> parse_perf_head(std::string_view line) {
  static const RE2 kHead(R"(\s*(.*?)\s+(?:(-?\d+)/)?(-?\d+)\s+(?:\[(-?\d+)\]\s+)?)"
                         R"((\d{1,10})\.(\d{1,9}):(?:\s+(?:(\d+)\s+)?(\S+):)?(?:\s+(.*))?)",
                         RE2::Latin1);
  PerfHead head;
  std::array<std::string, 6> numbers;
  auto& [pid, tid, cpu, seconds, fraction, period] = numbers;
  if (!RE2::FullMatch({line.data(), line.size()}, kHead, &head.command, &pid, &tid, &cpu, &seconds,
                      &fraction, &period, &head.event, &head.rest)) {
    return std::nullopt;
  }
  fraction.resize(9, '0');
  head.time_ns = parse_number<int64_t>(seconds + fraction).value_or(-1);
  if (head.time_ns < 0 || head.time_ns > capture::kMaxTimeNs) return std::nullopt;
  head.pid = parse_number<uint32_t>(pid);
  head.tid = parse_number<uint32_t>(tid).value_or(0);
  head.cpu = parse_number<uint32_t>(cpu).value_or(0);
  head.period = parse_number<int64_t>(period).value_or(0);
  return head;
}

struct PerfFrame {
  uint64_t address = 0;
  std::string_view symbol;
  std::string_view module;
};

// "6f1 gamma(int)+0x11 (/games/a (1)/game)"
std::optional<PerfFrame> parse_perf_frame(std::string_view line) {
  line = trimmed(line);
  const size_t space = std::min(line.find(' '), line.size());
  const auto address = parse_number<uint64_t>(line.substr(0, space), 16);
  if (!address) return std::nullopt;
  PerfFrame frame{*address, line.substr(space)};
  int depth = 0;
  for (size_t i = line.size(); line.ends_with(')') && i-- > space;) {
    depth += int{line[i] == ')'} - int{line[i] == '('};
    if (depth > 0) continue;
    if (line[i - 1] == ' ') {
      frame.module = line.substr(i + 1, line.size() - i - 2);
      frame.symbol = line.substr(space, i - space);
    }
    break;
  }
  frame.symbol = trimmed(frame.symbol.substr(0, frame.symbol.rfind("+0x")));
  return frame;
}

bool is_perf_comment(std::string_view line) { return line.starts_with('#'); }

class PerfScript {
 public:
  explicit PerfScript(capture::Batch& batch) : builder_(batch) {}

  Result<Conversion> read(const Input& input) {
    const std::vector<std::string_view> lines = split(input.text(), '\n');
    for (size_t i = 0; i < lines.size(); ++i) {
      if (trimmed(lines[i]).empty()) continue;
      // A command's name is padded with spaces, so only a tab tells a frame at once.
      if (auto head = lines[i].starts_with('\t') ? std::nullopt : parse_perf_head(lines[i])) {
        end_sample();
        head_ = std::move(head);
      } else if (is_perf_comment(lines[i])) {
        continue;
      } else if (const auto frame = head_ ? parse_perf_frame(lines[i]) : std::nullopt) {
        frames_.push_back(*frame);
      } else if (unknown_lines_++ == 0) {
        first_unknown_line_ = i + 1;
      }
    }
    end_sample();
    if (events_.empty()) {
      return input.error(
          "it has no samples with a thread and a time: write it with 'perf script -F +pid'");
    }
    write_samples();
    return builder_.finish(input);
  }

 private:
  struct Samples {
    std::vector<capture::SampleRow> rows;
    double periods = 0;
  };

  void end_sample() {
    if (!head_) return;
    const PerfHead& head = *head_;
    const bool has_stack = !frames_.empty();
    if (const auto only = has_stack ? std::nullopt : parse_perf_frame(head.rest))
      frames_.push_back(*only);
    const ThreadId thread{head.pid.value_or(head.tid), head.tid};
    if (thread.tid != 0) builder_.name_thread(thread, head.command);
    Samples& samples = events_[head.event];
    samples.rows.push_back(
        {head.time_ns, thread.pid, thread.tid, head.cpu, stack_of_frames(),
         has_stack ? capture::StackEnd::kComplete : capture::StackEnd::kNoUnwindInfo});
    samples.periods += static_cast<double>(head.period);
    frames_.clear();
  }

  uint32_t stack_of_frames() {
    uint32_t stack = 0;
    for (size_t end = frames_.size(); end > 0;) {
      const PerfFrame& outer = frames_[end - 1];
      size_t first = end - 1;
      while (first > 0 && frames_[first - 1].module == "inlined" &&
             frames_[first - 1].address == outer.address) {
        --first;
      }
      std::vector<CodeName> names;
      for (size_t i = first; i < end; ++i) {
        const std::string_view symbol = frames_[i].symbol;
        if (!symbol.empty() && symbol != "[unknown]") names.push_back(name_of(symbol));
      }
      stack = builder_.stack(
          stack, builder_.location(module_of(outer.module), outer.address, std::move(names)));
      end = first;
    }
    return stack;
  }

  uint32_t module_of(std::string_view path) {
    if (path.empty() || path == "[unknown]" || path == "inlined") return 0;
    return builder_.module(path.starts_with("[kernel.") ? capture::kKernelModule : path);
  }

  const CodeName& name_of(std::string_view symbol) {
    if (const auto known = names_.find(symbol); known != names_.end()) return known->second;
    binary::FunctionName name{std::string(symbol)};
    if (binary::is_mangled(symbol)) name = binary::demangle(symbol);
    return names_.emplace(symbol, CodeName{name.function, name.parameters}).first->second;
  }

  // Samples of different events cannot be summed, so one is chosen: of time, if there is one.
  void write_samples() {
    using capture::source::kSamples;
    const auto is_clock = [](const std::string& event) {
      return event.find("-clock") != event.npos;
    };
    const auto is_time = [&](const std::string& event) {
      return is_clock(event) || event.find("cycles") != event.npos;
    };
    const auto& [chosen, most] = *std::ranges::max_element(events_, {}, [&](const auto& each) {
      return std::pair(is_time(each.first), each.second.rows.size());
    });
    std::vector<std::string> left_out;
    int64_t idle = 0;
    for (const auto& [event, samples] : events_) {
      // Each kind of core has its own event, as in cpu_atom/cycles/.
      const bool is_twin = event.starts_with("cpu_") && chosen.starts_with("cpu_") &&
                           is_time(event) && is_time(chosen);
      if (event != chosen && !is_twin) {
        left_out.push_back(fmt::format("{} of {}", format_count(std::ssize(samples.rows)), event));
        continue;
      }
      for (const capture::SampleRow& row : samples.rows) {
        if (row.tid != 0) builder_.add_sample(row);
        idle += row.tid == 0 ? 1 : 0;
      }
    }
    if (idle > 0)
      builder_.remark(kSamples, fmt::format("left out {} of idle cores", count_of(idle, "sample")));
    if (is_clock(chosen) && most.periods > 0) {
      builder_.add(capture::InfoRow{
          capture::info::kSampleIntervalNs,
          fmt::format("{:.0f}", most.periods / static_cast<double>(most.rows.size()))});
    }
    if (!is_time(chosen) && !chosen.empty())
      builder_.warn(kSamples, fmt::format("the samples are of {}, and not of time", chosen));
    if (!left_out.empty()) {
      builder_.remark(kSamples, fmt::format("the samples are of {}; left out {}", chosen,
                                            shorten(printable(join(left_out, ", ")), 200)));
    }
    if (unknown_lines_ > 0) {
      builder_.remark(kSamples, fmt::format("did not understand {}, from line {} on",
                                            count_of(unknown_lines_, "line"), first_unknown_line_));
    }
  }

  Builder builder_;
  std::optional<PerfHead> head_;
  std::vector<PerfFrame> frames_;  // The innermost first.
  std::map<std::string, Samples> events_;
  std::map<std::string, CodeName, std::less<>> names_;
  int64_t unknown_lines_ = 0;
  size_t first_unknown_line_ = 0;
};

bool is_perf_script(const Input& input) {
  constexpr size_t kMostBytesOfComments = size_t{1} << 20;
  int tried = 0;
  for (const std::string_view line : split(input.text().substr(0, kMostBytesOfComments), '\n')) {
    if (is_perf_comment(line) || trimmed(line).empty()) continue;
    if (parse_perf_head(line)) return true;
    if (++tried == 20) break;  // Warnings may come first.
  }
  return false;
}

}  // namespace

Importer perf_script_importer() {
  return {{"perf-script", "the text of 'perf script'"},
          is_perf_script,
          [](const Input& input, capture::Batch& batch) { return PerfScript(batch).read(input); }};
}

}  // namespace framelens::convert
