#include "convert/chrome_events.h"

#include <cmath>

#include "capture/format.h"

namespace framelens::convert {
namespace {

constexpr std::string_view kJsonSpace = " \t\n";
constexpr int kMostEventDepth = 256;

// Where the list of events opens: it is the whole file, or the member "traceEvents".
size_t find_event_list(std::string_view text) {
  const size_t first = text.find_first_not_of(kJsonSpace);
  if (first == text.npos || text[first] == '[') return first;
  constexpr std::string_view kKey = "\"traceEvents\"";
  const size_t key = text[first] == '{' ? text.find(kKey) : text.npos;
  if (key == text.npos) return key;
  const size_t list = text.find_first_not_of(" \t\n:", key + kKey.size());
  return list != text.npos && text[list] == '[' ? list : text.npos;
}

struct Extent {
  size_t end = std::string_view::npos;
  int depth = 0;
};

Extent extent_of_object(std::string_view text, size_t start) {
  Extent extent;
  int depth = 0;
  bool in_string = false;
  for (size_t i = start; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      // No string holds a line end, so the parser will tell what is wrong here.
      if (c == '\n' && i + 1 < text.size()) return {i + 1, extent.depth};
      i += c == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      extent.depth = std::max(extent.depth, ++depth);
    } else if ((c == '}' || c == ']') && --depth == 0) {
      return {i + 1, extent.depth};
    }
  }
  return extent;
}

}  // namespace

const TraceJson& member_of(const TraceJson& object, const char* key) {
  static const TraceJson kNothing;
  const auto found = object.find(key);
  return found != object.end() ? *found : kNothing;
}

std::string text_in(const TraceJson& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() ? value.dump() : std::string();
}

std::optional<int64_t> nanoseconds_in(const TraceJson& value) {
  if (value.is_string()) {
    const TraceJson inner = TraceJson::parse(value.get_ref<const std::string&>(), nullptr, false);
    return inner.is_number() ? nanoseconds_in(inner) : std::nullopt;
  }
  if (!value.is_number()) return std::nullopt;
  const long double time_ns = value.get<long double>() * 1000;
  if (std::abs(time_ns) > static_cast<long double>(capture::kMaxTimeNs)) return std::nullopt;
  return std::llround(time_ns);
}

bool is_chrome_trace(const Input& input) {
  const size_t list = find_event_list(input.text());
  constexpr size_t kMostBytesToPhase = size_t{1} << 20;
  return list != std::string_view::npos &&
         (trimmed(input.text()).starts_with('{') ||
          input.text().substr(list, kMostBytesToPhase).find("\"ph\"") != std::string_view::npos);
}

Result<std::string> for_each_trace_event(const Input& input,
                                         const std::function<void(const TraceJson&)>& visit) {
  const std::string_view text = input.text();
  const auto line_at = [&](size_t offset) -> size_t {
    return 1 + std::ranges::count(text.substr(0, offset), '\n');
  };
  size_t next = find_event_list(text);
  if (next == text.npos) return input.error("it has no list of traceEvents");
  ++next;
  // The format lets a writer leave the list open, also after a comma.
  while ((next = text.find_first_not_of(" \t\n,", next)) != text.npos && text[next] != ']') {
    if (text[next] != '{')
      return input.error_at(line_at(next), "an event should start here, with '{': mend the file");
    const Extent extent = extent_of_object(text, next);
    if (extent.depth > kMostEventDepth) {
      return input.error_at(line_at(next), fmt::format("this event is more than {} levels deep: "
                                                       "remove it",
                                                       kMostEventDepth));
    }
    if (extent.end == text.npos) {
      return fmt::format("the file ends within the event that starts on line {}", line_at(next));
    }
    const TraceJson event = TraceJson::parse(text.substr(next, extent.end - next), nullptr, false);
    if (event.is_discarded())
      return input.error_at(line_at(next),
                            "the event that starts here is not JSON: mend or remove it");
    visit(event);
    next = extent.end;
  }
  return std::string();
}

}  // namespace framelens::convert
